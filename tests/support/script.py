"""Rules for the scripted model, as short as they can be said."""

import json

FORTY_CENTS = {"input_tokens": 0, "output_tokens": 20_000}


def bash(command, **more):
    return {"tool": "Bash", "input": {"command": command}, **more}


def say(text, **more):
    return {"text": text, **more}


def report(status, detail):
    block = json.dumps({"status": status, "detail": detail})
    return say(f"I have to stop.\n\n```automata-report\n{block}\n```")


def error(status, message="", **more):
    return {"error": {"status": status, **({"message": message} if message else {})}, **more}


def when(prompt, *turns, **more):
    """The replies to a prompt that holds this text."""
    return {"match": {"prompt": prompt}, "turns": list(turns), **more}


def always(*turns, **more):
    return {"turns": list(turns), **more}


def reviewer(*turns, **more):
    return when("giving a second opinion", *turns, **more)


def verifier(*turns, **more):
    return when("You are verifying", *turns, **more)


def judgement(approved, criterion="", reason="I read it"):
    return {"structured": {"approved": approved, "criterion": criterion, "reason": reason}}
