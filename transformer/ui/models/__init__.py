"""The model cache, downloads, built and altered models, and the picker."""
