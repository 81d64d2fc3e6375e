"""The stages in which an assistant is trained, and which of them run on this page."""

from typing import NamedTuple

from transformer.views.components import Caption, Description, choose, describe
from transformer.views.train.set_up import CARDS


class Stage(NamedTuple):
    title: str
    learns_from: str
    does: str
    task: str = ""  # the one that runs it here, if any does


PRETRAINING = Stage(
    "Pretraining",
    "a great deal of ordinary text",
    "The model predicts what comes next. It picks up language and facts, but only continues texts.",
    "text",
)
INSTRUCTION_TUNING = Stage(
    "Instruction tuning",
    "questions with good answers",
    "The model copies the answers. It learns to reply, and then to stop.",
    "instruct",
)
REWARD_MODEL = Stage(
    "A reward model",
    "pairs of a better and a worse answer",
    "A second model learns to score answers as the judges would.",
)
RLHF = Stage(
    "Reinforcement learning from human feedback (RLHF)",
    "the reward model’s scores",
    "The model writes answers, and those that score well become likelier.",
)
DPO = Stage(
    "Direct preference optimization (DPO)",
    "pairs of a better and a worse answer",
    "The model is made to favour the better one directly, with no reward model.",
    "preference",
)
CHECKED_REWARDS = Stage(
    "Checked rewards",
    "a program that checks each answer",
    "The model tries a problem several times, and the tries that pass become likelier.",
    "reward",
)
FIRST = (PRETRAINING, INSTRUCTION_TUNING)
BRANCHES = ((REWARD_MODEL, RLHF), (DPO,), (CHECKED_REWARDS,))


def _described(stage: Stage) -> Description:
    card = CARDS[stage.task] if stage.task else None
    return stage._asdict() | {
        "opens": card and card.title,
        "event": card and choose(card=stage.task),
    }


def diagram() -> Description:
    return describe(
        "stages",
        id="stages",
        title="How an assistant is trained: two stages, then one or more of three branches",
        first=[*map(_described, FIRST)],
        branches=[[*map(_described, branch)] for branch in BRANCHES],
    )


CAPTION = Caption(
    finding="An assistant is one model that is trained in stages. All of them run here on a small "
    "scale, except the reward model and the RLHF that uses it.",
    reading="Follow the arrows from the left. Each box is a stage, and says what it learns from. "
    "Dashed boxes do not run here.",
    to_try="Press the button in a box to set that stage up.",
    guide=[
        "Every stage changes only the model’s weights, the numbers that it is made of. The stages "
        "differ in what counts as doing well: predicting a text, copying an answer, pleasing a "
        "judge, or passing a check.",
        "RLHF stands for reinforcement learning from human feedback. People compare answers, a "
        "reward model learns their taste, and the assistant is trained to earn high scores from "
        "it. DPO learns from the same comparisons in a single stage.",
        "Here each stage runs by itself. Pretraining and checked rewards train tiny models, and "
        "instruction tuning and DPO both start from the pretrained model SmolLM2. Real assistants "
        "use far more data, and often go through the later stages several times.",
    ],
    example="Take the question “What is 7 × 8?” After pretraining, a model may go on with more "
    "questions. Instruction tuning teaches it to answer. Preferences can teach it to answer "
    "politely, and a checked reward favours the tries that end in 56.",
)
