"""The Chromium on PATH, with nothing running that a test does not look at."""

import shutil
from contextlib import contextmanager

_UNWANTED = (
    # Each new window would load these as pages of their own, at nearly a second of processor time.
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup",
    # This list takes the place of Playwright's, so it repeats what keeps a context alive and the browser offline.
    "DestroyProfileOnBrowserClose,PaintHolding,HttpsUpgrades,HttpsFirstBalancedModeAutoEnable",
    "AimEnabled,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PreconnectToSearch",
)
_FLAGS = ("--disable-gpu", "--disable-software-rasterizer", f"--disable-features={','.join(_UNWANTED)}")


@contextmanager
def chromium(*flags):
    """Playwright holds the thread's event loop, so a fixture must let it go after each module."""
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium")
    assert path, "The browser tests need chromium on PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=[*_FLAGS, *flags])
