"""What the tests of the HTML pages have in common: a headless browser that reaches no network, and a few small kernels."""
import os
import re
import shutil
import unittest
from pathlib import Path

from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select

from black_box import ROOT, BlackBoxTest, target

TARGET = target("gfx942")
# The load on line 4 is out of sight of its wait on line 205.
FAR_LOAD = TARGET + "k:\n.Lloop:\n  global_load_dword v1, v0, s[0:1]\n" + "; filler\n" * 200 + """  s_waitcnt vmcnt(0)
  v_add_f32 v3, v1, v1
  s_cbranch_scc1 .Lloop
  s_endpgm
"""
SECOND = ".type second,@function\nsecond:\n  ds_read_b32 v1, v0\n  s_waitcnt lgkmcnt(0)\n  v_mov_b32 v2, v1\n  s_endpgm\n"
GUIDE = ROOT / "examples/guide/transposed_sum.s"
WINDOW = (1400, 900)


def start_chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking",
                 "disable-component-update", "disable-sync", "disable-smooth-scrolling"):
        options.add_argument("--" + flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(service=webdriver.chrome.service.Service(shutil.which("chromedriver")), options=options)


def start_firefox():
    firefox = shutil.which("firefox-esr") or shutil.which("firefox")
    driver = shutil.which("geckodriver") or shutil.which(ROOT / "build/geckodriver/bin/geckodriver")
    if not firefox or not driver:
        raise unittest.SkipTest("it needs Firefox and geckodriver; tools/test installs the latter only where micromamba is on the PATH")
    options = webdriver.FirefoxOptions()
    options.binary_location = str(Path(firefox).resolve())
    options.add_argument("-headless")
    # geckodriver's profile turns updates and telemetry off. With no name resolved, nothing else gets out either.
    for name, value in {"network.dns.disabled": True, "network.proxy.type": 0, "network.trr.mode": 5,
                        "network.captive-portal-service.enabled": False, "network.connectivity-service.enabled": False,
                        "general.smoothScroll": False}.items():
        options.set_preference(name, value)
    return webdriver.Firefox(service=webdriver.firefox.service.Service(str(driver), log_path=os.devnull), options=options)


def in_firefox_too(test):
    """firefox_test.py runs the tests that have this mark."""
    test.is_for_firefox = True
    return test


def numbers_in(text):
    return [float(number.replace(",", "").replace("−", "-")) for number in re.findall(r"[−+-]?\d[\d,]*(?:\.\d+)?", text)]


class PageTest(BlackBoxTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = start_chromium()
        cls.addClassCleanup(cls.browser.quit)
        cls.browser.set_window_size(*WINDOW)

    def setUp(self):
        super().setUp()
        self.page = self.folder / "report.html"

    def tearDown(self):
        self.assertEqual(self.complaints(), [])

    def complaints(self):
        """A script's errors, and whatever the page's policy has refused."""
        return self.browser.get_log("browser")

    def load(self, source, *arguments, status=0, name="k.s"):
        self.write(name, source.encode(errors="surrogateescape"))
        return self.load_file(name, *arguments, status=status)

    def load_file(self, name, *arguments, status=0, command="simulate"):
        run = self.run_tool(status, command, "--format", "html", "-o", self.page, name, *arguments)
        self.open()
        return run

    def open(self):
        self.browser.get(self.page.as_uri())

    def resize(self, width, height):
        self.addCleanup(self.browser.set_window_size, *WINDOW)
        self.browser.set_window_size(width, height)

    def settle(self):
        self.browser.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def find(self, selector):
        self.settle()
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def each(self, selector, expression):
        """The value of a JavaScript expression for each element `e`."""
        self.settle()
        return self.browser.execute_script(f"return [...document.querySelectorAll(arguments[0])].map(e => {expression})", selector)

    def texts(self, selector):
        return self.each(selector, "e.textContent")

    def text(self, selector):
        return "\n".join(self.texts(selector))

    def cut_off(self, selector):
        """The text of those that overflow their own box or the window."""
        is_cut = "e.scrollWidth > e.clientWidth && e.clientWidth > 0 || e.scrollHeight > e.clientHeight && e.clientHeight > 0 || " \
                 "e.getBoundingClientRect().right > document.documentElement.clientWidth + 1"
        return [text for text in self.each(selector, f"({is_cut}) && e.textContent.slice(0, 200)") if text]

    def chosen(self):
        return self.text(".chosen .number")

    def kernel(self):
        return self.text("head title").removesuffix(" – wavecnt")

    def choose_kernel(self, index):
        Select(self.find("#kernels")).select_by_index(index)

    def search(self, query):
        self.find("#search").clear()
        self.find("#search").send_keys(query, Keys.ENTER)

    def range(self):
        return numbers_in(self.text("#range"))

    def point_at_timeline(self, x):
        return ActionChains(self.browser, duration=0).move_to_element_with_offset(self.find("#timeline"), x, 8)
