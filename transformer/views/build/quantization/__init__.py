"""The Quantization tab: a model beside a copy of itself whose weights are rounded to a few bits."""
