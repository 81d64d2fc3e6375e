from transformer.ui import guide, staging
from transformer.ui.screen import heading
from transformer.ui.session import current
from transformer.ui.views import lessons

session = current()
lessons.answer_clicks(session)
lesson = guide.playing(session)

if lesson and staging.missing_models(lesson):
    heading("Lessons", "")
    lessons.show_needs(lesson)
elif lesson and session.choices.lesson_step > len(lesson.steps):
    heading(f"Review: {lesson.title}", "")
    lessons.show_review(session, lesson)
else:
    heading(
        "Lessons",
        "Five minutes each, on the real pages and with the model's real numbers. Move with the "
        "arrow keys or a presenter's clicker.",
    )
    lessons.show_shelf(session)
