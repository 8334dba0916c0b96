"""Runs the page's main tests in Firefox: those that are marked `in_firefox_too`."""
import unittest

import html_test
import page_browser
import page_comparison_test
import page_findings_test
import page_navigation_test
import page_trace_test

WATCH = """window.complaints = [];
addEventListener('error', (event) => window.complaints.push(event.message));
addEventListener('securitypolicyviolation', (event) => window.complaints.push(event.violatedDirective));"""


def setUpModule():
    InFirefox.browser = page_browser.start_firefox()
    unittest.addModuleCleanup(InFirefox.browser.quit)
    InFirefox.browser.set_window_size(*page_browser.WINDOW)


class InFirefox:
    @classmethod
    def setUpClass(cls):
        pass  # It is slow to start, so all classes share one.

    # geckodriver has no log to read, so errors are heard only once the page has loaded. One before that leaves it empty.
    def open(self):
        super().open()
        self.browser.execute_script(WATCH)

    def complaints(self):
        return self.browser.execute_script("return window.complaints || []")


def load_tests(loader, _tests, _pattern):
    suite = unittest.TestSuite()
    for base in (html_test.ListingTest, page_findings_test.FindingsTest, page_navigation_test.NavigationTest,
                 page_comparison_test.ComparisonTest, page_trace_test.TracePageTest):
        case = type(base.__name__, (InFirefox, base), {})
        suite.addTests(case(name) for name in loader.getTestCaseNames(base) if hasattr(getattr(base, name), "is_for_firefox"))
    return suite


if __name__ == "__main__":
    unittest.main(verbosity=2)
