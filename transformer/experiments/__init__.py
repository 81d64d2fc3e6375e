"""Each visitor's training runs and files. They outlive a reload, and nobody else sees them."""

UPLOAD, DOWNLOAD = "glassformer-upload", "glassformer-run"  # the routes for their files
IMAGES = "glassformer-image"  # and for their own pictures
