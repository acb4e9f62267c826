"""A small manual, and a stand-in model that gives every kind of verdict on it."""

from pathlib import Path

from tests.support.stand_in import feature, honest, ruling, verdict

PAGES = {
    "loans.md": (
        "# Loans\n\nMembers can borrow a tool. Members can extend a loan once.\n"
        "Keepers can cancel a loan. Overdue loans trigger a reminder.\n"
        "Loans may be handed over. Deposits might be kept. It is blazingly fast.\n"
    ),
    "tools.md": "# Tools\n\nKeepers can add a tool. Any member may borrow one.\n",
    "changelog.md": "# Changes\n\nVersion 2 will bring ladders.\n",
}
BORROW = "The system lets a member borrow a tool"
EXTEND = "The system lets a member extend a loan"
CANCEL = "The system lets a keeper cancel a loan"
REMIND = "The system automatically sends a reminder when a loan is overdue"
FAST = "The system lets a user work fast"
HAND_OVER = "The system lets a member hand over a loan"
DEPOSIT = "The system lets a keeper keep a deposit"
INVENTED = "The system lets a member sell a tool"
ADD = "The system lets a keeper add a tool"
BORROW_AGAIN = "The system lets any member take a tool on loan"
EXTRACTED = {
    "# Loans": [
        feature(BORROW, "Members can borrow a tool."),
        feature(EXTEND, "Members can extend a loan once."),
        feature(FAST, "It is blazingly fast."),
        feature(HAND_OVER, "Loans may be handed over."),
        feature(DEPOSIT, "Deposits might be kept."),
        feature(INVENTED, "members can borrow a tool"),
        feature(CANCEL, "Keepers can cancel a loan."),
    ],
    "# Tools": [
        feature(ADD, "Keepers can add a tool."),
        feature(BORROW_AGAIN, "Any member may borrow one."),
    ],
}


def write_manual(folder="toolshed"):
    Path(folder).mkdir()
    for name, text in PAGES.items():
        Path(folder, name).write_text(text, "utf-8")


def wording(statement, *quotes):
    return {"kind": "feature", "attributes": {"statement": statement}, "quotes": list(quotes)}


def ids_by_statement(request):
    return {item["attributes"]["statement"]: item["id"] for item in request.listed}


def disputing(request):
    match request.asks_for:
        case "FeaturesReply":
            page = request.document.partition("\n")[0]
            skipped = [{"excerpt": "blazingly fast", "reason": "quality"}] * (page == "# Loans")
            return {"features": EXTRACTED[page], "skipped": skipped}
        case "ReviewReply":
            return _review(request)
        case "DuplicatesReply":
            lines = dict(line.split(": ", 1) for line in request.fenced("items").split("\n"))
            ids = {statement: name for name, statement in lines.items()}
            return {"groups": [{"reasoning": "Same.", "ids": [ids[BORROW], ids[BORROW_AGAIN]]}]}
        case "RulingReply":
            rulings = {EXTEND: "corrected", FAST: "rejected"}
            rulings |= {HAND_OVER: "undecidable", DEPOSIT: "undecidable"}
            return ruling(rulings.get(request.case["item"]["attributes"]["statement"], "confirmed"))
    return honest(request)


def _review(request):
    opinions = {
        EXTEND: {"verdict": "corrected", "correction": wording(f"{EXTEND} once")},
        HAND_OVER: {"verdict": "corrected", "correction": wording(f"{HAND_OVER} to another")},
        **{statement: {"verdict": "rejected"} for statement in (FAST, DEPOSIT, CANCEL)},
    }
    verdicts = [
        verdict(name) | opinions.get(statement, {})
        for statement, name in ids_by_statement(request).items()
    ]
    reminder = wording(REMIND, "Overdue loans trigger a reminder.")
    missed = [{"reasoning": "Left out.", "item": reminder}] * ("Overdue" in request.document)
    return {"verdicts": verdicts, "missed": missed}
