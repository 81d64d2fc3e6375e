"""Tokens as vectors."""

from transformer.analysis.derived_vectors import plane_of
from transformer.analysis.quantity import Cell
from transformer.ui import charts, picture, tables
from transformer.ui.bridge import Description
from transformer.ui.controls import slider
from transformer.ui.label_places import free_sides
from transformer.ui.screen import Screen

SUM_DIMENSIONS = 24
NEIGHBOURS = 14
MOST_ON_MAP = 48


def token_vectors(screen: Screen) -> str:
    return f"{screen.stack}.embed.token"


def parts_and_sum(screen: Screen) -> list[str]:
    total = (
        f"{screen.stack}.embed.sum" if screen.config.embed_norm else f"{screen.stack}.0.resid_pre"
    )
    return [*screen.trace.entry(total).inputs, total]


def show_vectors(screen: Screen) -> None:
    name = token_vectors(screen)
    picture.show(
        picture.matrix(screen.numbers, name, rows=screen.window(), chosen=screen.token), height=385
    )
    title = f"The row for {screen.token_name}"
    picture.show(picture.vector(screen.numbers, name, screen.token, title=title), height=140)


def first_dimension(screen: Screen) -> int:
    return min(screen.choices.dimension, max(screen.config.d_model - SUM_DIMENSIONS, 0))


def dimension_control(screen: Screen) -> Description:
    most = max(screen.config.d_model - SUM_DIMENSIONS, 0)
    return slider("From dimension", "dimension", first_dimension(screen), most)


def show_sum(screen: Screen) -> None:
    first = first_dimension(screen)
    columns = range(first, min(first + SUM_DIMENSIONS, screen.config.d_model))
    *parts, total = (
        picture.matrix(
            screen.numbers, name, rows=screen.window(), columns=columns, chosen=screen.token
        )
        for name in parts_and_sum(screen)
    )
    total.title = "Input"
    for drawn in (*parts, total):  # one scale, so that the addition can be seen
        drawn.scale.limit = picture.scale_for(total.values, "signed", bulk_share=0.95).limit
    joined = [item for part in parts for item in ("+", part)][1:]
    picture.show(*joined, "=", total, height=525)


def show_similarity(screen: Screen) -> None:
    name, near = f"cosine({len(screen.labels)},{token_vectors(screen)})", screen.window()
    similarity = picture.matrix(screen.numbers, name, rows=near, columns=near, chosen=screen.token)
    similarity.scale = picture.Scale("signed", 1, 1)
    picture.show(similarity, height=525)


def show_neighbours(screen: Screen) -> None:
    name, own = (
        f"neighbours({token_vectors(screen)})",
        screen.trace.ids_of(screen.stack)[screen.token],
    )
    cosines = screen.numbers[name].read(screen.token)[: screen.tokenizer.size]
    nearest = [
        token
        for token in cosines.topk(min(NEIGHBOURS + 1, len(cosines))).indices.tolist()
        if token != own
    ]
    rows = [
        tables.row(
            tables.token(screen.tokenizer.label(token)),
            str(token),
            tables.traced(screen.numbers, name, screen.token, token, full=1),
        )
        for token in nearest[:NEIGHBOURS]
    ]
    title = f"Nearest to {screen.token_name} among all {len(cosines):,} tokens"
    tables.table(title, ["token", "id", "cosine similarity"], rows, 525)


def show_map(screen: Screen) -> None:
    name, ids = f"projection({token_vectors(screen)})", screen.trace.ids_of(screen.stack)
    points, shares = screen.numbers[name].read(), plane_of(screen.numbers, token_vectors(screen))[2]
    # Equal tokens have equal vectors, so each is drawn once.
    others = list(
        {ids[at]: at for at in screen.window(MOST_ON_MAP) if ids[at] != ids[screen.token]}.values()
    )
    drawn = [screen.token, *others]
    labels = {at: charts.plain(screen.labels[at]) for at in drawn}
    free = free_sides(points[drawn], [len(screen.labels[at]) for at in drawn])
    sides = dict(zip(drawn, free, strict=True))

    def dots(positions: list[int], colour: str) -> charts.Series:
        x, y = points[positions].T.tolist()
        return charts.series(
            "",
            x,
            y,
            colour,
            [Cell(name, (at, 0)) for at in positions],
            mode="markers+text",
            text=[labels[at] if sides[at] else "" for at in positions],
            hovertext=[labels[at] for at in positions],
            textposition=[sides[at] or "top center" for at in positions],
            textfont={"size": 15},
            cliponaxis=False,
            marker={"color": colour, "size": 11},
            hovertemplate="%{hovertext}: %{x:.7~g}, %{y:.7~g}<extra></extra>",
        )

    x, y = (f"direction {n} ({share:.0%} of the spread)" for n, share in enumerate(shares.tolist()))
    title = f"{screen.config.d_model:,} dimensions flattened to 2, by principal components"
    if len(ids) > MOST_ON_MAP:
        title += f" (the {MOST_ON_MAP} tokens around the chosen one)"
    if None in free:
        title += ". Hover a dot that has no label"
    data = [dots(others, charts.ACCENT), dots([screen.token], charts.POSITIVE)]
    charts.chart("map", title, data, x, y, 525, showlegend=False)
