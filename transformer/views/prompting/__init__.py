"""What a prompt can and cannot do. Each tab has a folder, and page.py lists them."""
