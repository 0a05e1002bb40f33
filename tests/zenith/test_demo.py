"""The demo, as a wheel and a `git+file://` install run it outside the checkout."""

import subprocess
import sys
import sysconfig
import venv

import pytest
from playwright.sync_api import expect

from tests.fixtures.browser import opened
from tests.fixtures.servers import ROOT, Server, eventually


def test_the_demo_opens_on_a_lot_whose_cars_follow_their_advice(browser, tmp_path):
    with Server(tmp_path, "demo") as demo, opened(browser, demo.url) as page:
        [lot] = demo.call("GET", "lots/")["results"]
        page.goto("/")
        expect(page).to_have_url(f"{demo.url}/lots/{lot['id']}/")
        expect(page.get_by_role("banner").get_by_text("Simulated")).to_be_visible()
        expect(page.locator("#picture path.space.red").first).to_be_visible()
        page.goto("about:blank")

        def followed():
            advice = demo.call("GET", f"lots/{lot['id']}/recommendations/")["results"]
            return [a for a in advice if a["outcome"] == "followed" and a["created_at"] > began]

        began = lot["as_of"] or demo.call("GET", f"lots/{lot['id']}/")["as_of"]
        assert eventually(followed, 150, every=1)[0]["source"] == "entrance"
    assert "Traceback" not in demo.log.read_text()


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_zenith_runs_the_demo_without_pytorch(source, tmp_path):
    def pip(*arguments):
        subprocess.run([sys.executable, "-m", "pip", "--quiet", *arguments], check=True)

    venv.create(tmp_path / "env")
    python = tmp_path / "env" / "bin" / "python"
    package = f"git+file://{ROOT}"
    if source == "wheel":
        pip("wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", tmp_path, ROOT)
        [package] = tmp_path.glob("*.whl")
    [site] = (tmp_path / "env").glob("lib/*/site-packages")
    pip("install", "--no-deps", "--no-build-isolation", "--target", site, package)
    # Borrow the dependencies rather than download them, and make the trainer's unusable.
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    (site / "torch.py").write_text("raise ImportError")

    with Server(tmp_path, "demo", python=python, cwd=tmp_path) as demo:
        [lot] = demo.call("GET", "lots/")["results"]
        eventually(lambda: any(s["occupied"] for s in demo.spaces(lot["id"]).values()))
        assert demo.http.get(f"{demo.url}/static/frontend/css/base.css").ok
        assert "New lot" in demo.http.get(f"{demo.url}/sign-in/?next=/?all").text
