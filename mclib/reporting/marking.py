"""Write the marking page. All that students wrote is put in here, as text: the script only keeps marks."""

import secrets
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from mclib.classroom.folder import Classroom
from mclib.classroom.history import ticks_of
from mclib.files.labels import grade_id
from mclib.files.writing import write_whole
from mclib.grading.answers import Answer
from mclib.grading.briefing import Briefing
from mclib.reporting import excerpts, markup
from mclib.reporting.excerpts import Excerpt
from mclib.reporting.pictures import Pictures


def write_page(
    path: Path, classroom: Classroom, sheet: str, answers: Sequence[Answer], briefings: Mapping[str, Briefing]
) -> None:
    source, tasks = classroom.source(sheet), []
    for key, group in groupby(answers, lambda answer: answer.task.key):
        told = briefings[key]
        cards = [_card(answer, told, classroom.autograded(answer.results[0].work, sheet)) for answer in group]
        # What waits comes first, and the rest by its mark. No order tells whose an answer is.
        cards.sort(key=lambda card: (not card["waits"], card["answer"].task.score, card["answer"].code))
        attached = {name: data for cell in told.task.answers for name, data in cell.attachments.items()}
        pictures = Pictures(attached, source)
        models = [
            Excerpt("code", markup.code(text))
            if kind == "code"
            else Excerpt("text", markup.sheet_text(text, pictures))
            for kind, text in told.models
        ]
        question = excerpts.of_question(told.notebook, told.task, source, for_marker=True)
        title = markup.inline(told.task.heading or told.task.name)
        tasks.append({"title": title, "question": question, "models": models, "told": told, "cards": cards})
    write_whole(path, markup.render("marking.html", sheet=sheet, tasks=tasks, nonce=secrets.token_hex()))


def _card(answer: Answer, told: Briefing, folder: Path) -> dict[str, Any]:
    result = answer.results[0]
    findings = [each for each in result.findings if f"{each.notebook}/{each.task}" == answer.task.key]
    line = next((each.proof_line.strip() for each in findings if each.proof_line), "")
    ticks = ticks_of(result).get(answer.task.key) or [tick for each in findings for tick in each.milestones]
    checks: list[Excerpt] = []
    for cell in answer.tests:
        is_judged = told.notebook.by_id[grade_id(cell)].judged
        checks += excerpts.of_check(cell["outputs"]) if is_judged else excerpts.of_answer([cell], folder)
    return {
        "answer": answer,
        "waits": answer.task in result.tasks_in_question,
        "work": [*excerpts.of_answer(answer.cells, folder, line)],
        "checks": checks,
        "ticks": [is_earned for _, is_earned in ticks],
        "route": [phrase for phrase, _ in ticks],
    }
