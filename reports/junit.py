"""`junit.xml`: a test case for each requirement, and a failed one for each stale known failure."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from llconform.cases.outcomes import FAILURES, Outcome
from llconform.reports.findings import describe
from llconform.reports.model import Report, RequirementResult
from llconform.reports.summary import subject
from llconform.reports.text import printable

_COUNTED = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def junit_xml(report: Report) -> bytes:
    root = Element("testsuites", name=f"llconform: {subject(report)}", time=f"{report.seconds}")
    suites = {name: SubElement(root, "testsuite", name=name) for name in report.suites}
    for requirement in report.requirements:
        suites[requirement.suite].append(_test_case(requirement, report))
    for entry in report.stale:
        if not entry.is_deviation:
            suite = entry.signature.requirement.partition(".")[0]
            name = printable(f"known failure: {entry.signature.requirement}, {entry.signature}")
            case = SubElement(suites[suite], "testcase", classname=suite, name=name)
            SubElement(case, "failure", type="stale", message=printable(entry.problem))
    if not report.complete:
        suite = report.suites[0]
        case = SubElement(suites[suite], "testcase", classname=suite, name="the run is complete")
        SubElement(case, "error", type="incomplete", message="the run was interrupted")
    for group in (root, *suites.values()):
        group.set("tests", str(len(group.findall(".//testcase"))))
        for attribute, tag in _COUNTED.items():
            group.set(attribute, str(len(group.findall(f".//{tag}"))))
    del root.attrib["skipped"]  # Jenkins' schema allows it only on a suite.
    indent(root)
    return bytes(tostring(root, encoding="utf-8", xml_declaration=True)) + b"\n"


def _test_case(result: RequirementResult, report: Report) -> Element:
    case = Element("testcase", classname=result.suite, name=result.id, time=f"{result.seconds}")
    if result.outcome is not Outcome.PASS:
        is_error = result.outcome is Outcome.ADAPTER_ERROR or report.cannot_judge(result)
        tag = "error" if is_error else "skipped"
        findings = [each for each in report.findings if result.id in each.requirements]
        gist = (findings[0].reason or findings[0].message) if findings else result.note
        detail = SubElement(
            case,
            "failure" if result.outcome in FAILURES else tag,
            type=str(result.outcome),
            message=printable(f"{result.outcome}: {gist}".partition("\n")[0]),
        )
        detail.text = "\n\n".join([result.statement, *map(describe, findings)])
    if result.undecided:
        SubElement(case, "system-out").text = printable(result.note)
    return case
