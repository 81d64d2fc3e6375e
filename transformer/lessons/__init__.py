"""Lessons: reading their files, filling in their numbers and checking their claims."""
