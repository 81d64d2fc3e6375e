"""Each visitor's training runs and files. They outlive a reload, and nobody else sees them."""
