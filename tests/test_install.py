from scripts import check_install


def test_the_wheel_serves_every_page_from_outside_the_checkout(capsys):
    check_install.main(quick=True)
    assert "15 pages are served from" in capsys.readouterr().out
