from scripts import check_install
from transformer.views.pages import PAGES


def test_the_wheel_serves_every_page_from_outside_the_checkout(capsys):
    check_install.main(quick=True)
    assert f"{len(PAGES)} pages are served from" in capsys.readouterr().out
