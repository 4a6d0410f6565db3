"""An episode's conversation as a chat to learn from."""

from curiogym.envs.core.turn import Message
from curiogym.sims.store.records import SeatRecord, TurnRecord


def chat_of(side: SeatRecord, labels_only: bool, unreadable: bool) -> list[Message]:
    """Its messages, or none if no reply is left.

    A bare label gets its question's prefix, which is how choice mode writes it.

    Args:
        labels_only: write every label so, whatever else its reply said.
        unreadable: keep the replies that could not be read, and the requests to try again.
    """
    chat: list[Message] = []
    asked: list[Message] = []  # since the last reply that was kept
    turns, latest = iter(side["turns"]), 0
    for message in side["messages"]:
        if message["role"] != "assistant":
            asked.append(message)
            continue
        turn = next(turns)
        if turn.get("retry") and not unreadable:
            del asked[latest:]
        if unreadable or turn["answer"] is not None:
            chat += [*_joined(asked, chat), _reply(message, turn, labels_only)]
            asked = []
        latest = len(asked)
    return chat


def _reply(message: Message, turn: TurnRecord, labels_only: bool) -> Message:
    is_bare = message["content"].strip().lower() == str(turn["answer"]).lower()
    is_label = "position" in turn and not turn.get("tool_calls")
    if "prefix" in turn and (is_bare or (labels_only and is_label)):
        return {"role": "assistant", "content": turn["prefix"] + str(turn["answer"])}
    return message


def _joined(asked: list[Message], chat: list[Message]) -> list[Message]:
    """Questions whose replies were left out become one message, so that the roles alternate."""
    calls = {call["id"] for call in (chat[-1].get("tool_calls", ()) if chat else ())}
    joined: list[Message] = []
    for message in asked:
        if message["role"] == "system" or message.get("tool_call_id") in calls:
            joined.append(message)
        elif joined and joined[-1]["role"] != "system":
            joined[-1] = joined[-1] | {
                "content": f"{joined[-1]['content']}\n\n{message['content']}"
            }
        else:
            joined.append({"role": "user", "content": message["content"]})
    return joined
