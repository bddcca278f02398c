"""`superstep test`."""

from harness import ROOT

REFUNDS = """
id: refunds
state: {total: {type: integer}, paid: {type: integer, default: 0}}
nodes:
  look_up: {type: http, url: "SHOP/order", update: {total: "{{ result.json.total }}"}}
  sleep: {type: wait, seconds: 86400}
  ask: {type: human, question: "Pay?", update: {paid: "{{ state.total if result.approved else 0 }}"}}
  check: {type: code, timeout_seconds: 30, source: "def run(state):\\n  assert state['total'] > 0"}
  shrug: {type: set}
edges:
  - {from: __start__, to: look_up}
  - {from: look_up, to: shrug, on_error: true}
  - {from: look_up, to: check}
  - {from: check, to: sleep}
  - {from: sleep, to: ask}
tests:
  - {name: pays, mock: &order {look_up: {json: {total: 250}}}, answers: {ask: [true]}, expect: [state.paid == 250]}
  - {name: differs, mock: *order, answers: {ask: ["no", true]}, expect: [state.paid == 250, state.paid and state.total]}
  - {name: unanswered, mock: *order}
  - {name: unmocked}
  - {name: fails, mock: &empty {look_up: {json: {total: 0}}}}
  - {name: fails as expected, mock: *empty, expect: [error.type == 'AssertionError' and error.node == 'check']}
"""

REPORT = """\
ok   refunds: pays
FAIL refunds: differs
     expected state.paid == 250
       but state.paid is 0
     expected state.paid and state.total
       but state.paid is 0
       but state.total is 250
     node `ask` took 1 of its 2 answers
FAIL refunds: unanswered
     node `ask` asks "Pay?", and `answers` has no answer left for it
FAIL refunds: unmocked
     node `look_up` would reach outside; give its result under `mock`
FAIL refunds: fails
     the run failed in node `check`: AssertionError: line 2: assert state['total'] > 0
ok   refunds: fails as expected
2 passed, 4 failed
"""


def test_it_shows_what_differed_and_reaches_nothing(embedded, service):
    embedded.env["STUDIO_ALLOW_HOSTS"] = "127.0.0.1"
    done = embedded.cli("test", embedded.file(REFUNDS.replace("SHOP", service.url)), check=False)
    assert (done.stdout, done.returncode, service.requests) == (REPORT, 1, [])
    assert not (embedded.folder / "data").exists()


def test_every_template_has_tests_that_pass(embedded):
    templates = sorted((ROOT / "templates").glob("*.yaml"))
    report = embedded.cli("test", *templates).stdout
    assert len(templates) == 5 and all(f"ok   {template.stem}: " in report for template in templates)
