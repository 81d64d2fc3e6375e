"""Which attention heads fetch the two things that each total is made from."""

from transformer.analysis.heads import HEAD_TYPES, HeadScores, working_scores
from transformer.scene.scene import Scene
from transformer.views.common.phrases import OVERFLOWED, percent
from transformer.views.components import Caption, Description, button, choose, go_to, tables
from transformer.views.train.reasoning import words
from transformer.views.train.watch import Watch

NEXT_DIGIT, LAST_TOTAL = "next-digit", "last-total"


def best(scores: HeadScores, kind: str) -> tuple[int, int]:
    return divmod(int(scores[kind].argmax()), scores[kind].shape[1])


def table(scene: Scene, height: int) -> Description:
    scores, rows = working_scores(scene.trace), []
    for layer in range(scene.depth):
        for head in range(scene.config.n_heads):
            name, shares = f"{layer}.{head}", (float(each[layer, head]) for each in scores.values())
            rows.append(
                tables.row(
                    tables.action(name, choose(layer=layer, head=head), f"Show head {name}"),
                    *(tables.figure(share, bar=share) for share in shares),
                    chosen=(layer, head) == (scene.layer, scene.head),
                )
            )
    headers = ["layer.head", *(f"to the {HEAD_TYPES[kind].title}" for kind in scores)]
    return tables.table("working-heads", "Each head’s share of attention", headers, rows, height)


def on_attention(run: Watch, scene: Scene) -> Description:
    layer, head = best(working_scores(scene.trace), NEXT_DIGIT)
    ranked = {"view": "find", "order": NEXT_DIGIT, "only": "all", "layer": layer, "head": head}
    return button(
        "Find these heads on Attention", go_to("attention", **run.opening(scene) | ranked)
    )


def _finding(scene: Scene) -> str:
    scores = working_scores(scene.trace)
    if not all(each.isfinite().all() for each in scores.values()):
        return OVERFLOWED

    def about(kind: str) -> str:
        (layer, head), found = best(scores, kind), HEAD_TYPES[kind]
        share = scores[kind][layer, head]
        if share < found.threshold:
            return f"No head gives the {found.title} more than {percent(share)} of its attention."
        return f"Head {layer}.{head} gives the {found.title} {percent(share)} of its attention."

    needs = "Each new total needs the next digit and the last total."
    return f"{needs} {about(NEXT_DIGIT)} {about(LAST_TOTAL)}"


def caption(run: Watch, scene: Scene) -> Caption:
    return Caption(
        finding=words.diverged(run) or _finding(scene),
        reading="A head is one way for a token to read earlier ones. In the grid, each row reads "
        "the coloured columns. Look at the rows after “=”: a staircase picks out the digits, and "
        "the diagonal is the last total itself.",
        to_try="Click another head in the table, or press Replay to see them form.",
        guide=[
            "The model chooses each total while it stands on the one that it has just written. So "
            "the last total is already at hand, and a head that reads it simply reads its own "
            "token. The next digit is far back in the sum, and only attention can fetch it.",
            "The table gives each head’s mean share over the totals of this one sum. It shows "
            "where a head reads, which does not prove that the model needs it. To test that, "
            "switch the head off on the Investigate page.",
        ],
        example="In 3+9+4+1+0+7+7+2=32, the model stands on the final 2 and must write 6. The "
        "last total is that 2, and the next digit is the 4.",
    )
