import pytest

_CUT_LABELS = """() => [...document.querySelectorAll("svg text")].filter(label => {
    const inner = label.getBoundingClientRect(), outer = label.closest("svg").getBoundingClientRect();
    const across = Math.min(inner.left - outer.left, outer.right - inner.right);
    return Math.min(across, inner.top - outer.top, outer.bottom - inner.bottom) < -1;
}).map(label => label.textContent)"""
_SCROLLING_TABLES = """() => [...document.querySelectorAll(".scroll")]
    .filter(box => box.scrollWidth > box.clientWidth).map(box => box.ariaLabel)"""


@pytest.mark.slow
@pytest.mark.parametrize("name", ["confounded", "mood", "hostile", "validation", "simulated"])
def test_the_report_is_offline_and_fits_the_screen(browser, report, name):
    address = report(name).as_uri()
    requests, messages = [], []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: messages.append(message.text))  # where blocked requests show
        page.goto(address)
        for width in (360, 1280):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            assert page.evaluate(_SCROLLING_TABLES) == []
            if name != "hostile":  # whose labels are made of the widest letters
                assert page.evaluate(_CUT_LABELS) == []
        assert page.locator("svg").count() == page.locator("svg[role=img][aria-label]").count() > 0
    assert requests == [address]
    assert messages == []
