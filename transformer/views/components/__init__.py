"""What every view is made of: pictures, tables, charts and controls."""
