"""What a human pastes to answer: one whole command for each answer."""

from collections.abc import Iterable

from brain.core.text import shell_word, shell_words

SEAL_IT = "Run `brain revalidate --approved`, then stage all that it wrote, the seals too."


def answer_command(decision_id: str, option: str) -> str:
    if option.startswith("-"):
        return f"brain answer -- {shell_words(decision_id)} {shell_word(option)}"
    return f"brain answer {shell_words(decision_id, option)}"


def how_to_answer(decision_id: str, options: Iterable[str]) -> str:
    commands = (f"`{answer_command(decision_id, option)}`" for option in options)
    return f"A human runs {' or '.join(commands)}."
