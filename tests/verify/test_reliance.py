"""What a caller loses with its callees, and that `verify` does not pass such a loss."""

import pytest

from curvesmith.errors import ProofUnfinishedError
from curvesmith.review import check_listed, run_by_proof
from curvesmith.verify.gate import Job
from curvesmith.verify.reliance import settle
from curvesmith.verify.report import Finding, FunctionReport, Property, Status
from tests.verify.test_shared_products import on_tables


def report(name, *callees, result=Status.PROVED, timing=Status.PROVED):
    return FunctionReport(name, result, "", "", (Finding(Property.TIMING, timing, ""),), callees)


def statuses(*reports, failed=()):
    return [settled.status for settled in settle(reports, "ec", failed)]


def test_proofs_that_rest_on_each_other_are_partial():
    assert statuses(report("f", "g"), report("g")) == [Status.PROVED] * 2
    assert statuses(report("f", "g"), report("g", "f"), report("h", "g")) == [Status.PARTIAL] * 3


def test_a_hash_that_has_failed_is_not_assumed():
    assert statuses(report("f", "ec_sha256")) == [Status.PROVED]
    assert statuses(report("f", "ec_sha256"), failed=["ec_sha256"]) == [Status.PARTIAL]


@pytest.mark.parametrize(("weaker", "lost"), [("result", "f"), ("timing", "the timing of f")])
def test_a_new_call_of_a_weaker_function_does_not_pass(weaker, lost):
    listed = {"f": {Property.RESULT, Property.TIMING}, "g": set()}
    callee = report("g", **{weaker: Status.PARTIAL})
    check_listed("ec", listed, {"f": report("f"), "g": callee})
    with pytest.raises(ProofUnfinishedError, match=f"lists {lost} as proved"):
        check_listed("ec", listed, {"f": report("f", "g"), "g": callee})


@pytest.mark.full
def test_the_product_from_a_table_is_proved_again_with_an_objects_fe_prepare():
    """Nothing else says what the table holds, and either half may be the one in assembly."""
    output = on_tables()
    job = Job(output.kernel, "ec", tuple(output.files.items()))
    found = dict.fromkeys(job.functions())
    assert "ec_fe_prepare" in run_by_proof(job.program(), "ec_fe_mul_prepared", found)
