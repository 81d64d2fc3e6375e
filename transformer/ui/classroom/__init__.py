"""The teacher's view: who the teacher is, where the class is, and what it has answered."""

ROUTE = "glassformer-class"
