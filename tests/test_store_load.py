"""`superstep store load`, and the document Q&A template that finds what it loaded."""

from fpdf import FPDF

from harness import ROOT
from peers.service import says

LOAD = ("store", "load", "--workflow", "document-qa")


def manuals(superstep):
    superstep.cli("import", ROOT / "templates" / "document-qa.yaml")
    folder = superstep.folder / "manuals"
    (folder / "returns").mkdir(parents=True)
    (folder / "returns" / "policy.md").write_text("# Returns\n\n" + "Refunds take five days.\n\n" * 100)
    (folder / "hours.txt").write_text("We open at nine.")
    (folder / ".draft.md").write_text("Not for customers.")
    (folder / "logo.png").write_bytes(b"\x89PNG")
    pdf = FPDF()
    pdf.set_font("helvetica")
    for text in ["Contents", "The warranty lasts two years."]:
        pdf.add_page()
        pdf.cell(text=text)
    pdf.output(folder / "warranty.pdf")
    return folder


def sources(superstep):
    found = superstep.client().store.search_items(["documents"], limit=100, headers={"X-Workflow-Store": "document-qa"})
    return sorted(item["value"]["source"].removeprefix("manuals/") for item in found["items"])


def test_the_template_finds_documents_whoever_calls_it(superstep, model):
    superstep.env["STUDIO_EMBEDDING_MODEL"] = "openai:e"
    folder = manuals(model.connect(superstep))
    superstep.start()
    question = {
        "messages": [{"role": "user", "content": [{"type": "text", "text": "How many years does the warranty last?"}]}]
    }
    assert "store load" in superstep.client().runs.wait(None, "document-qa", input=question)["messages"][-1]["content"]
    assert "from 3 files" in superstep.cli(*LOAD, folder).stdout
    model.answer = lambda request, answer=model.answer: says("Two.") if "messages" in request.json else answer(request)
    for key in [superstep.admin_key, superstep.token("document-qa")]:
        output = superstep.client(key).runs.wait(None, "document-qa", input=question)
        assert output["passages"][0] == {
            "text": "The warranty lasts two years.",
            "source": "manuals/warranty.pdf",
            "page": 2,
        }
        assert "manuals/warranty.pdf, page 2" in model.messages[0]["content"]


def test_loading_again_replaces_and_a_bad_file_stops_no_other(embedded):
    folder = manuals(embedded)
    embedded.start().cli(*LOAD, folder)
    assert sources(embedded).count("returns/policy.md") > 1
    (folder / "returns" / "policy.md").write_text("Refunds take two days.")
    (folder / "warranty.pdf").write_text("not a PDF")
    (folder / "hours.txt").unlink()
    again = embedded.cli(*LOAD, folder, check=False)
    assert again.returncode == 1 and "manuals/warranty.pdf was not loaded" in again.stderr and "--prune" in again.stdout
    assert sources(embedded) == ["hours.txt", "returns/policy.md", "warranty.pdf", "warranty.pdf"]
    embedded.cli(*LOAD, folder, "--prune", check=False)
    assert "hours.txt" not in sources(embedded)
    assert "no workflow `nope`" in embedded.cli("store", "load", "--workflow", "nope", folder, check=False).stderr
