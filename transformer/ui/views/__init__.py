"""What each page draws. The scripts in pages/ arrange these."""
