from transformer.ui.lessons import player
from transformer.ui.lessons import steps
from transformer.views.scene import heading
from transformer.ui.state.session import current
from transformer.ui.lessons import page

session = current()
page.answer_clicks(session)
lesson = player.playing(session)

if lesson and steps.missing_models(lesson):
    heading("Lessons", "")
    page.show_needs(lesson)
elif lesson and session.choices.lesson_step > len(lesson.steps):
    heading(f"Review: {lesson.title}", "")
    page.show_review(session, lesson)
else:
    heading(
        "Lessons",
        "Five minutes each, on the real pages and with the model's real numbers. Move with the "
        "arrow keys or a presenter's clicker.",
    )
    page.show_shelf(session)
