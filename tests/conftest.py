"""Settings for every test."""

import gc
import signal

import pytest

_SLOW_SECONDS = 1800


def pytest_configure():
    # A background job ignores these, and so would the commands that the tests stop with them.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)


def pytest_collection_modifyitems(items):
    # The longest tests start first, so that no worker is left with them at the end.
    items.sort(key=lambda item: item.originalname != "test_a_whole_folder_passes")
    for item in items:
        if item.get_closest_marker("slow"):
            item.add_marker(pytest.mark.timeout(_SLOW_SECONDS))


def pytest_collection_finish():
    # Builds make millions of small objects, and the usual thresholds would walk all that is loaded again and again.
    gc.set_threshold(200_000, 20, 20)
