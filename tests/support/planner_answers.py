"""What a planner might say."""


def mission(title, check="", after=()):
    return {
        "title": title,
        "description": f"Write {title}",
        "criteria": [f"{title} is there"],
        "check": check,
        "after": list(after),
    }


def beginning(*missions, claude_md=""):
    said = {"purpose": "Keep notes", "strategy": "One note a time", "claude_md": claude_md}
    return said | {"missions": list(missions)}


def refill(*missions, reason="they come next"):
    return {"missions": list(missions), "reason": reason}


def retrospect(*missions, drift="", findings=(), lessons=()):
    said = {"assessment": "Steady.", "drift": drift, "missions": list(missions)}
    return said | {"findings": list(findings), "lessons": list(lessons)}


def ruling(approved=True, criterion="", reason="It asks as much as before."):
    return {"approved": approved, "criterion": criterion, "reason": reason}


def _part(title):
    return {name: mission(title)[name] for name in ("title", "description", "criteria")}


def sizing(**parts):
    """`M_001=["a", "b"]` splits M-001 into a and b."""
    splits = [
        {
            "mission": name.replace("_", "-"),
            "reason": "It is a lot.",
            "parts": list(map(_part, titles)),
        }
        for name, titles in parts.items()
    ]
    return {"splits": splits}


def change(kind, text, name=""):
    return {"kind": kind, "name": name, "text": text, "reason": "it should help"}
