"""The options of the controls on these two tasks' Watch tabs."""

REASONING_VIEWS = {"race": "The race", "change": "Change one step", "heads": "Its attention"}
REWARD_VIEWS = {"curves": "Its progress", "group": "One group of answers"}
FIRST_SUM = "3+9+4+1+0+7+7+2="
MIXED, ALIKE = "mixed", "alike"
MAX_GROUPS = 16  # that are offered
GROUPS = (MIXED, ALIKE, *map(str, range(MAX_GROUPS)))
