import anyio
from mcp import Client, StdioServerParameters

from tests.guardian.missions import CONCEPT, MISSION, land, sample_pack
from tests.world import BIN


def test_the_official_client_lists_claims_and_is_refused(world, a, b):
    land(a, sample_pack() | {MISSION + "concept.md": CONCEPT})
    b.brain("claim", "src/auth/", "--intent", "rotate tokens")
    server = StdioServerParameters(
        command=str(BIN / "brain"), args=["mcp"], env=world.env, cwd=a.path
    )

    async def session():
        async with Client(server) as client:

            async def names():
                return {tool.name for tool in (await client.list_tools()).tools}

            async def refusal(name, **arguments):
                result = await client.call_tool(name, arguments)
                assert result.is_error
                return result.content[0].text

            listed = await names()
            assert {"context_scan", "context_audit", "mission_control_read_flowmap"} <= listed
            assert not any(
                word in name for name in listed for word in ("answer", "approve", "revalidate")
            )
            claimed = await client.call_tool("claims_claim", {"scopes": ["docs/"]})
            assert (claimed.is_error, claimed.structured_content["claims"][0]["state"]) == (
                False,
                "held",
            )
            assert "rotate tokens" in await refusal("claims_claim", scopes=["src/auth/token.py"])
            assert "a human's step" in await refusal("claims_claim", scopes=["x"], mode="dev")
            assert "a human's step" in await refusal("sessions_start", mode="DEV")
            assert "`scopes` is missing" in await refusal("claims_claim")

            await client.call_tool("sessions_start", {"mission": "login", "role": "team_worker"})
            assert listed - await names() == {"context_audit", "context_distribute", "task_take"}
            assert "only the leader" in await refusal("task_dispatch", task="auth", to="me")
            assert "does not grant context.audit" in await refusal("context_audit")

    anyio.run(session)
    assert a.holder("docs/") == a.session
