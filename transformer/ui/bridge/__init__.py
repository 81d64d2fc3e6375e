"""What a page calls to show descriptions. assets/js/frame.js lays them out."""
