"""What examples/check.py runs. Reading it gives the answers away."""
