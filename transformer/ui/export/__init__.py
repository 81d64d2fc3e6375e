"""Pages and lessons as one HTML file. The app's own pages are run, and what they show is kept."""
