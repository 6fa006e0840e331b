"""The thesis argues, with no experiment, that iterating clusters attributes better than one pass. We test that."""

from ssac.reports.result import Claim, Result
from ssac.thesis.claims import Family, judge

_ONE_PASS = ("Simple", "UnSup", "Self", "Quinzan", "Frigui", "Niu")


def claims(result: Result) -> list[Claim]:
    if result.settings["picture"]:
        return []
    pairs = [("Ours", rival) for rival in _ONE_PASS if rival in result.methods]
    return judge(Family("Iterating beats one pass", pairs, result.headline, [result.methods]), result)
