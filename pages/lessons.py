from transformer.ui.bridge import show
from transformer.ui.lessons import page, player, steps
from transformer.ui.state.session import current
from transformer.views.scene import heading

session = current()
page.answer_clicks(session)
lesson = player.playing(session)

if lesson and steps.missing_models(lesson):
    show(heading("Lessons", ""), page.needs(lesson))
elif lesson and session.choices.lesson_step > len(lesson.steps):
    show(heading(f"Review: {lesson.title}", ""), page.review(session, lesson))
else:
    look_for = (
        "Five minutes each, on the real pages and with the model's real numbers. Move with the "
        "arrow keys or a presenter's clicker."
    )
    show(heading("Lessons", look_for), page.cards(session))
