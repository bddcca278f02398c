"""What a newcomer meets."""

import re
import subprocess
import sys

import pytest

from harness import FIXTURES, ROOT


def test_the_printed_snippet_runs_and_is_printed_once(superstep):
    printed = superstep.start().log
    snippet = re.search(r"^from langgraph_sdk.*?\n\n", printed, re.DOTALL | re.MULTILINE)[0]
    answers = subprocess.check_output([sys.executable, "-c", snippet], text=True)
    assert answers == "Duyệt hoàn tiền đơn A100?\nĐã duyệt hoàn tiền.\n"
    superstep.stop()
    assert "wft_" not in superstep.start().log.removeprefix(printed)


def test_the_bundled_example_is_the_fixture():
    assert (ROOT / "crates/superstep/example.yaml").read_text() == (FIXTURES / "example.yaml").read_text()


def test_no_example_is_added_beside_imported_workflows(embedded):
    found = embedded.load("loop").start().client().assistants.search()
    assert [assistant["graph_id"] for assistant in found] == ["loop"]


def test_a_second_server_on_one_folder_is_refused(embedded):
    refused = embedded.start().cli("serve", "--port", "0", check=False)
    assert refused.returncode == 1
    assert "another server is using" in refused.stderr


def test_a_database_from_a_newer_release_is_refused(superstep):
    superstep.load("loop").sql("INSERT INTO migrations (name) VALUES ('from the future')")
    assert "newer release" in superstep.cli("serve", "--port", "0", check=False).stderr


@pytest.mark.parametrize(("key", "cause"), [("short", "32 or more"), ("another" * 8, "not the one")])
def test_a_wrong_secret_key_is_refused(superstep, key, cause):
    superstep.load("loop").env["STUDIO_SECRET_KEY"] = key
    assert cause in superstep.cli("serve", "--port", "0", check=False).stderr
