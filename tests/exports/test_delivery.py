"""The command and the routes that hand out an export."""

import io
import json
import zipfile

from harness import FIXTURES, refusal


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in folder.glob("**/*") if path.is_file()}


def test_a_file_an_id_the_zip_and_the_editor_give_the_same_project(embedded):
    embedded.cli("export", FIXTURES / "parent.yaml", "--out", "from-file")
    assert not (embedded.folder / "data").exists()
    files = files_in(embedded.folder / "from-file")
    assert json.loads(files["langgraph.json"])["graphs"] == {"parent": "graphs.parent:graph"}
    assert "graphs/child.py" in files

    embedded.load("parent", "child").cli("export", "parent", "--out", "from-id")
    assert files_in(embedded.folder / "from-id") == files

    http = embedded.start().http()
    download = http.get("/api/workflows/parent/export.zip")
    assert download.headers["content-disposition"] == 'attachment; filename="parent.zip"'
    zipfile.ZipFile(io.BytesIO(download.content)).extractall(embedded.folder / "unzipped")
    assert files_in(embedded.folder / "unzipped" / "parent") == files

    shown = http.post("/api/workflows/parent/export", json={"source": (FIXTURES / "parent.yaml").read_text()}).json()
    assert {file["path"]: file["content"] for file in shown["files"]} == files
    lines, review = files[shown["graph_file"]].splitlines(), shown["nodes"][1]
    assert (review["node"], lines[review["first_line"] - 1]) == ("review", "async def review(state: State) -> State:")


def test_the_command_overwrites_nothing_and_names_what_is_wrong(embedded):
    def complaint(given, out="project"):
        done = embedded.cli("export", given, "--out", out, check=False)
        assert done.returncode == 1
        return done.stderr

    assert "there is no workflow `nothing`" in complaint("nothing")
    assert "nothing.yaml cannot be read" in complaint("nothing.yaml")
    assert ".yaml:1:" in complaint(embedded.file("id: broken"))
    assert not (embedded.folder / "project").exists()
    assert "not an empty folder" in complaint(FIXTURES / "loop.yaml", out=".")


def test_only_those_who_may_read_every_workflow_in_it_get_an_export(embedded):
    viewer, stranger = (embedded.user(f"{name}@example.com", "viewer") for name in ("viewer", "stranger"))
    embedded.load("parent", "child", "loop")
    for workflow in ("parent", "loop"):
        embedded.cli("user", "share", "viewer@example.com", "--workflow", workflow)
    token, admin = embedded.token("loop"), embedded.admin_key
    embedded.start()

    def download(key, workflow):
        return embedded.http(key).get(f"/api/workflows/{workflow}/export.zip")

    def show(key, source):
        return embedded.http(key).post("/api/workflows/loop/export", json={"source": source})

    assert download(viewer, "loop").status_code == 200
    assert refusal(download(viewer, "parent")) == (403, "PERMISSION_DENIED")
    assert refusal(download(token, "loop")) == (403, "PERMISSION_DENIED")
    assert refusal(download(stranger, "loop")) == (404, "WORKFLOW_NOT_FOUND")
    assert refusal(show(viewer, (FIXTURES / "parent.yaml").read_text())) == (422, "WORKFLOW_INVALID")
    assert show(admin, "id: loop").json()["error"]["details"]["diagnostics"]
