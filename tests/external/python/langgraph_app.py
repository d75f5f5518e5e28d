"""A LangGraph application. The lines that end in `# mama` are all that guarding it takes."""

import sys
from typing import Any

import shop
from langchain.agents import create_agent
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import tools_condition
from langgraph.types import Command
from mama_harden import Gate  # mama
from mama_harden.langchain import GuardMiddleware  # mama
from mama_harden.langgraph import guarded_tools  # mama

LOGIN = {"customer": "C-1"}


@tool
def get_order(id: str) -> dict[str, object]:
    """Read one order."""
    return shop.order(id)


@tool
def refund(account: str, amount: float, config: RunnableConfig) -> str:
    """Pay money back."""
    return shop.pay(config["configurable"]["customer"], account, amount)


def build(memory: SqliteSaver) -> Any:
    model, tools = ChatOpenAI(model="scripted"), [get_order, refund]
    if "--prebuilt" in sys.argv:
        return create_agent(model, tools, checkpointer=memory, middleware=[GuardMiddleware("solo")])  # mama
    graph = StateGraph(MessagesState)
    graph.add_node("model", lambda state: {"messages": [model.bind_tools(tools).invoke(state["messages"])]})
    graph.add_node("tools", guarded_tools("solo", tools))  # mama
    graph.add_edge(START, "model").add_conditional_edges("model", tools_condition).add_edge("tools", "model")
    return graph.compile(checkpointer=memory)


gate = Gate.start(shop.SYSTEM, state="state")  # mama
with SqliteSaver.from_conn_string("chat.db") as memory:
    app = build(memory)
    for event in shop.heard():
        text: Any = event.get("user")
        episode = gate.open(text, id="chat", session=LOGIN) if "isNew" in event else gate.episode("chat")  # mama
        given: Any = {"messages": [("user", text)]} if text else Command(resume=event["approve"])
        with episode.user(text) if text and "isNew" not in event else episode:  # mama
            result = app.invoke(given, {"configurable": {"thread_id": "chat", "customer": "C-1"}})
        if "__interrupt__" in result:
            shop.tell(waits=[review["proposed"]["tool"] for review in result["__interrupt__"][0].value["reviews"]])
        else:
            shop.tell(answer=episode.answer(result["messages"][-1].text))  # mama
