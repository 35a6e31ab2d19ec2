"""No entry point sends a request, or stores a device id. Each runs in a subprocess behind a recording proxy."""

import os
import subprocess
import sys
import threading
from importlib.util import find_spec
from pathlib import Path
from shutil import copytree, ignore_patterns
from socketserver import StreamRequestHandler, TCPServer

import pytest

from tests.scenes import save_sign_photo

# The subprocess exits before it could reach another host, so that a regression cannot send anything either.
GUARD_CODE = """
import os, sys

def check_event(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime" and os.environ.get("ORT_DISABLE_TELEMETRY") != "1":
        sys.exit("onnxruntime was imported with telemetry enabled")
    if event == "socket.getaddrinfo" and arguments[0] != "127.0.0.1":
        sys.exit(f"the proxy was bypassed for {arguments[0]}")

sys.addaudithook(check_event)
"""
CLI_CODE = """
from texterase_gui.cli import main
sys.exit(main(["find", "a.png"]))
"""
API_CODE = """
import texterase_gui
print(texterase_gui.find(texterase_gui.open_photo("a.png"))[0].label)
"""
BENCHMARK_CODE = """
from texterase_gui import open_photo
from texterase_gui.benchmarks.removal import recognize_text
print(recognize_text(open_photo("a.png").pixels)[0][1])
"""
EDITOR_CODE = """
from texterase_gui.cli import main
from texterase_gui.gui.common.controller import EditorController

def print_scan_and_exit(controller, document, scan, *_):
    print(scan.lines[0].text, flush=True)
    os._exit(0)

EditorController.apply_scan = print_scan_and_exit
main(["a.png"])
"""


class RecordingHandler(StreamRequestHandler):
    """Records the request line, and forwards nothing."""

    def handle(self):
        self.server.request_lines.append(self.rfile.readline().decode().strip())
        self.wfile.write(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")


@pytest.fixture
def proxy():
    with TCPServer(("127.0.0.1", 0), RecordingHandler) as server:
        server.request_lines = []
        server.url = f"http://127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def run_behind_proxy(proxy, tmp_path, isolated_home):
    """A function that runs Python code in `tmp_path`, in an environment that enables telemetry."""
    save_sign_photo(tmp_path / "a.png")
    environment = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    for name in "http_proxy", "https_proxy", "all_proxy":
        environment[name] = environment[name.upper()] = proxy.url
    environment |= dict.fromkeys(["HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"], str(isolated_home))
    environment["ORT_DISABLE_TELEMETRY"] = "0"

    def run_code(code):
        command = [sys.executable, "-c", GUARD_CODE + code]
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=120)

    return run_code


def test_proxy_records_requests_of_subprocess(run_behind_proxy, proxy):
    run_behind_proxy(f"import requests; requests.get('{proxy.url}/model')")
    assert proxy.request_lines == [f"GET {proxy.url}/model HTTP/1.1"]  # only a proxied request has an absolute URL


@pytest.mark.parametrize(
    ("code", "expected_output"),
    [(CLI_CODE, "555-0142"), (API_CODE, "phone"), (BENCHMARK_CODE, "555-0142"), (EDITOR_CODE, "555-0142")],
    ids=["cli", "api", "benchmark", "editor"],
)
def test_ocr_sends_no_request_and_stores_no_device_id(run_behind_proxy, proxy, isolated_home, code, expected_output):
    process = run_behind_proxy(code)
    assert expected_output in process.stdout, process.stderr
    assert proxy.request_lines == []
    assert [*isolated_home.rglob("Microsoft"), *isolated_home.rglob("deviceid*")] == []


@pytest.mark.parametrize(
    ("code", "model_pattern", "is_missing"),
    [(CLI_CODE, "*_det_*", False), (API_CODE, "*_rec_*", True), (BENCHMARK_CODE, "*_cls_*", False)],
    ids=["cli", "api", "benchmark"],
)
def test_damaged_model_is_reported_and_not_downloaded(
    run_behind_proxy, proxy, tmp_path, code, model_pattern, is_missing
):
    # A copy in the working directory shadows the installed package.
    package_directory = Path(find_spec("rapidocr").origin).parent
    copytree(package_directory, tmp_path / "rapidocr", ignore=ignore_patterns("__pycache__"))
    (model_path,) = (tmp_path / "rapidocr/models").glob(model_pattern)
    if is_missing:
        model_path.unlink()
    else:
        content = bytearray(model_path.read_bytes())
        content[len(content) // 2] ^= 1
        model_path.write_bytes(content)
    process = run_behind_proxy(code)
    assert process.returncode == 1
    assert f"{model_path.name}: the OCR model {'cannot be read' if is_missing else 'is damaged'}" in process.stderr
    assert proxy.request_lines == []
