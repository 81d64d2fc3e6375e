"""The maths. Start at transformer.py and follow the calls.

Shape comments leave out the batch axis: every step accepts one in front, and none needs it.
"""
