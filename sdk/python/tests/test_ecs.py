import asyncio
import io
import json
import math
import subprocess
import sys
import uuid

import pytest

if sys.version_info < (3, 10):
    pytest.skip("worldsim.ecs needs Python 3.10", allow_module_level=True)

import polars as pl
import pyarrow.parquet
from daft import col, lit

import worldsim
from worldsim import ecs
from worldsim.ecs import ActorCtx, Component, EpisodeConfig, RolloutConfig, Runtime, TickExecutionError


class Position(Component):
    x: float = 0.0


class Velocity(Component):
    dx: float = 0.0


class Goal(Component):
    done: bool = False


class Move(ecs.AsyncProcessor):
    components = (Velocity, Position)

    async def process(self, df, **_):
        return df.with_column("position__x", col("position__x") + col("velocity__dx"))


class MoveInPolars(ecs.PolarsProcessor):
    components = (Position, Velocity)

    def process(self, df):
        return df.with_columns(position__x=pl.col("position__x") + pl.col("velocity__dx")).reverse()


def law(name="Move", components=(Position, Velocity), **attributes):
    attributes.setdefault("set", {"position.x": "position.x + velocity.dx"})
    return ecs.ExpressionProcessor(name, components=components, **attributes)


def in_daft(function, priority=10, components=(Position,)):
    attributes = {"components": components, "priority": priority, "process": staticmethod(function)}
    return type("InDaft", (ecs.AsyncProcessor,), attributes)()


def rows(frame, *names):
    return [tuple(row[name] for name in names) for row in frame.sort(["tick", "entity_id"]).to_pylist()]


def xs(world, **options):
    return [x for (x,) in rows(world.query(Position, **options), "position__x")]


@pytest.fixture
def rt(client):
    with Runtime.sync(client.base_url) as runtime:
        yield runtime


@pytest.mark.parametrize("processor", [Move(), MoveInPolars(), law()])
def test_spawn_is_written_unprocessed_and_an_update_is_processed(rt, processor):
    world = rt.world("w", processors=[processor])
    with pytest.raises(RuntimeError, match="not been created"):
        _ = world.world_id
    e, other = world.spawn(Position(x=0), Velocity(dx=1)), world.spawn(Velocity(dx=-1), Position(x=50))
    assert (e, other, world.info().tick, world.query(Position).count_rows()) == (1, 2, 0, 0)
    world.run(steps=2)
    world.update(e, Velocity(dx=10))
    world.despawn(world.spawn(Position()))
    world.step()
    world.add_components(e, Goal())
    world.run(2)
    world.remove_components(e, Goal, Velocity)
    world.step()
    world.despawn(e)
    assert world.run().final_tick == 7
    assert xs(world, entity_ids=[e, 3]) == [0, 1, 11, 11, 21, 21]
    assert xs(world, entity_ids=[other]) == [50, 49, 48, 47, 46, 45, 44]
    assert rows(world.query(Goal, Position), "tick") == [(3,), (4,)]
    assert rows(world.latest(Position), "entity_id", "tick", "position__x") == [(2, 6, 44)]


def test_query_has_archetypes_columns_in_each_format(rt):
    world = rt.world("w")
    world.spawn(Velocity(dx=2), Position(x=1))
    world.step()
    info, table = world.info(), world.query(Velocity, Position, format="arrow")
    assert {uuid.UUID(each).version for each in (info.world_id, info.run_id)} == {7}
    assert [str(field.type) for field in table.schema][:5] == ["string", "string", "int32", "int32", "bool"]
    row = {"world_id": info.world_id, "run_id": info.run_id, "entity_id": 1, "tick": 0, "is_active": True}
    assert list(table.to_pylist()[0].items()) == list({**row, "position__x": 1, "velocity__dx": 2}.items())
    assert world.query(Position, Velocity, format="polars").to_dicts() == table.to_pylist()
    assert world.query(Position, Velocity).to_pylist() == table.to_pylist()
    assert world.query(Position, entity_ids=[]).count_rows() == 0
    assert world.query(entity_ids=range(5000)).to_pylist() == [row]
    with pytest.raises(KeyError, match="Goal"):
        world.query(Position, Goal)


def test_filter_on_tick_reads_only_those_ticks(rt, monkeypatch):
    world, asked, fetch = rt.world("w", processors=[law()]), [], ecs._frames.Query.fetch
    world.spawn(Position(), Velocity(dx=1))
    world.run(20)
    monkeypatch.setattr(
        ecs._frames.Query, "fetch", lambda query: asked.append((query.first, query.last)) or fetch(query)
    )
    tick, x = col("tick"), col("position__x")
    for predicate, span, wanted in [
        (tick == 7, (7, 7), [7]),
        ((tick > 2.5) & (tick < 5) & (x > 0), (3, 5), [3, 4]),
        ((tick == 1) | tick.between(4, 5), (1, 5), [1, 4, 5]),
        ((tick == 1) | (x == 9), (0, 19), [1, 9]),
        (~(tick > 0) & tick.is_in([0, 3]), None, [0]),
        (tick.cast(bool) == 0, (0, 19), [0]),
    ]:
        found = world.query(Position).where(predicate).select("position__x").to_pydict()["position__x"]
        assert found == wanted
        assert span in (None, asked[-1])


class Everything(Component):
    flag: bool = False
    big: int = 0
    number: float = math.inf
    text: str = "plain"
    raw: bytes = b""
    floats: list[float] = []  # noqa: RUF012
    texts: list[str] = []  # noqa: RUF012
    blobs: list[bytes] = []  # noqa: RUF012


def test_every_type_of_field_survives_spawns_processors_and_parquet(rt):
    odd = Everything(
        flag=True, big=-(2**63), text='=é\n"', raw=b"\xff\0", floats=[-math.inf, 0.1], texts=["", "a"], blobs=[b"\x80"]
    )

    class Swap(ecs.PolarsProcessor):
        components = (Everything,)

        def process(self, df):
            return df.with_columns(pl.col("^everything__.*$").reverse())

    world = rt.world("w", processors=[Swap()])
    world.spawn_many([[odd], [Position()], [Everything()]])
    world.run(2)
    found = world.query(Everything).sort(["tick", "entity_id"]).to_pylist()
    values = [Everything(**{name: row[f"everything__{name}"] for name in Everything.model_fields}) for row in found]
    assert values == [odd, Everything(), Everything(), odd]
    parquet = world.physics.client._http.raw("GET", f"/v1/worlds/{world.world_id}/history/entities")
    assert pyarrow.parquet.read_table(io.BytesIO(parquet)).to_pylist() == world.physics.history("entities").to_pylist()
    assert world.physics.sql("select count(position__x) n, count(*) m from entities").to_pylist() == [{"n": 2, "m": 6}]


def test_mistakes_are_errors_and_change_nothing(rt):
    world = rt.world("w")
    e, (reserved, _) = world.spawn(Position()), world.reserve_ids(2)
    world.spawn_reserved(reserved, Velocity())
    world.despawn(reserved)
    before, changed = world.physics.hash, type("Position", (Component,), {"__annotations__": {"x": int}, "x": 0})
    with_dict = type("Bag", (Component,), {"__annotations__": {"things": dict}, "things": {}})
    for error, message, call in [
        (KeyError, "no entity has the id 99", lambda: world.update(99, Position())),
        (KeyError, "id -1", lambda: world.despawn(-1)),
        (KeyError, "entity 1 has no Velocity", lambda: world.update(e, Position(x=5), Velocity())),
        (KeyError, 'no component "Goal"', lambda: world.remove_components(e, Goal)),
        (ValueError, "not reserved", lambda: world.spawn_reserved(e, Position())),
        (ValueError, "has been used", lambda: world.spawn_reserved(reserved, Position())),
        (ValueError, "n is 0", lambda: world.reserve_ids(0)),
        (ValueError, "count is None", lambda: world.spawn_batch(Position())),
        (ValueError, "each type once", lambda: world.spawn(Position(), Position())),
        (ValueError, "cannot change", lambda: world.spawn(changed())),
        (
            ValueError,
            r"at column 14.*nearest is \"velocity",
            lambda: world.add_processor(law(set={"position.x": "position.x + velocty"})),
        ),
        (ValueError, "Extra inputs", lambda: Position(y=1)),
        (TypeError, "Bag.things", lambda: world.spawn(with_dict())),
        (TypeError, "not a component", lambda: world.spawn_many([[Position()], [Position]])),
        (TypeError, "not a processor", lambda: world.add_processor(Move)),
    ]:
        with pytest.raises(error, match=message):
            call()
    world.remove_components(e, Velocity)
    world.add_components(e, Position(x=9))
    assert world.physics.hash == before
    assert world.spawn_batch(Position(), 2) + world.spawn_batch(Position(), count=1) == [4, 5, 6]


def test_batch_too_large_for_one_request_passes_or_fails_whole(rt, monkeypatch):
    monkeypatch.setattr(ecs._spawn, "_BYTES_PER_REQUEST", 300)
    world, entities = rt.world("w"), [[Position(x=i), *[Goal()] * (i % 2)] for i in range(40)]
    with pytest.raises(ValueError, match="must be that of a body"):
        world.spawn_many([*entities, [ecs.BodyLink(id=77)]])
    assert world.spawn_many(entities) == list(range(42, 82))
    world.step()
    assert xs(world) == list(range(40))


def test_processors_of_both_kinds_run_by_priority_and_then_by_age(rt):
    def digit(n):
        return lambda df: df.with_column("position__x", col("position__x") * 10 + n)

    def digit_law(n, priority):
        return law(f"d{n}", [Position], set={"position.x": f"position.x*10 + {n}"}, priority=priority)

    order = [in_daft(digit(3), 5), digit_law(6, 7), digit_law(4, 5), in_daft(digit(5), 5), digit_law(2, 1)]
    world = rt.world("w", processors=[*order, in_daft(digit(1), -1), in_daft(digit(7), 8)])
    world.spawn(Position())
    world.run(2)
    assert [each.priority for each in world.list_processors()] == [-1, 1, 5, 5, 5, 7, 8]
    world.remove_processor(ecs.AsyncProcessor)
    world.remove_processor("d4")
    world.step()
    assert xs(world) == [0, 1234567, 123456726]


def test_processor_gets_what_it_names_and_may_despawn(rt, caplog):
    seen = []

    class Cull(ecs.AsyncProcessor):
        async def process(self, df, tick, resources, below=0):
            seen.append((tick, resources.require(str), below, df.column_names[5:], df.count_rows()))
            return df.with_columns({"is_active": col("position__x") >= below, "scratch": lit(1)})

    world = rt.world("w", processors=[Cull()], resources=["shared"])
    world.spawn_many([[Position(x=1)], [Position(x=5), Goal()]])
    world.step()
    world.step(below=3, unnamed=1)
    assert sorted(seen)[2:] == [
        (1, "shared", 3, ["goal__done", "position__x"], 1),
        (1, "shared", 3, ["position__x"], 1),
    ]
    assert xs(world) == [1, 5, 5]
    assert "['scratch'] are not stored" in caplog.text
    assert (world.list_resources(), world.resources.get(int), str in world.resources) == (["str"], None, True)


def _raise(df):
    raise ZeroDivisionError("boom")


@pytest.mark.parametrize(
    ("failing", "message"),
    [
        (in_daft(_raise, 20), "boom"),
        (in_daft(lambda df: None, 20), "must return the frame"),
        (in_daft(lambda df: df.where(col("position__x") > 1e9), 20), "one row for each"),
        (in_daft(lambda df: df.exclude("position__x"), 20), "lacks"),
        (in_daft(lambda df: df.with_column("position__x", lit("far")), 20), "must be double"),
        (in_daft(lambda df: df.with_column("position__x", lit(None)), 20), "has nulls"),
        (
            law("root", [Position], set={"position.x": "sqrt(-position.x)"}, priority=20),
            '"root": position__x would be NaN',
        ),
        (
            law("root", [Position], set={"position.x": "sqrt(-position.x)"}, priority=1),
            '"root": position__x would be NaN',
        ),
    ],
)
def test_failing_processor_leaves_the_tick_unwritten_and_a_retry_is_safe(rt, failing, message):
    world, twin = rt.world("w", processors=[Move()]), rt.world("twin", processors=[Move()])
    for each in (world, twin):
        each.spawn(Position(x=1), Velocity(dx=1))
        each.step()
        each.update(1, Velocity(dx=2))
        each.spawn(Position(x=7), tick=1)
    world.add_processor(failing)
    before = world.physics.hash
    for _ in range(2):
        with pytest.raises(TickExecutionError, match=message):
            world.step()
        assert (world.info().tick, world.physics.hash, xs(world)) == (1, before, [1])
    world.remove_processor(failing)
    assert world.run(2).commands_applied == twin.run(2).commands_applied == 1
    assert xs(world) == xs(twin) == [1, 3, 7, 5, 7]


def test_run_keeps_the_ticks_before_one_that_fails(rt):
    world = rt.world("w", processors=[law(set={"position.x": "sqrt(37 - tick)"})])
    world.spawn(Position(), Velocity())
    with pytest.raises(TickExecutionError, match="tick 38"):
        world.run(1000)
    assert world.info().tick == 38


def test_output_is_refused_if_the_world_moved_meanwhile(rt):
    world = rt.world("w", processors=[in_daft(lambda df: (world.physics.spawn_sphere((0, 1, 0), 0.1), df)[1])])
    world.spawn(Position())
    with pytest.raises(TickExecutionError, match="changed since the stage"):
        world.step()
    assert world.info().tick == 0


def test_replay_needs_no_python(rt, binary, tmp_path):
    world = rt.world("w", processors=[MoveInPolars(), law("Slow", set={"velocity.dx": "0.9*velocity.dx"}, priority=11)])
    world.spawn_batch(Position(), Velocity(dx=1), 70_000)
    hashes = [(world.step(), world.physics.hash)[1] for _ in range(4)]
    world.physics.export(tmp_path / "w.wsim")
    replayed = json.loads(subprocess.check_output([binary, "replay", "--json", tmp_path / "w.wsim"]))
    assert (replayed["from"], replayed["hash"]) == (0, hashes[-1])
    assert world.physics.fork(at_tick=3).hash == hashes[2]


def test_hooks_fire_on_real_changes_and_may_call_their_world(rt, caplog):
    log = []
    events = [ecs.OnSpawn, ecs.OnDespawn, ecs.OnComponentAdded, ecs.OnComponentRemoved, ecs.OnDestroy]
    world = rt.world("w", processors=[law()], hooks=[(event, log.append) for event in events])
    with pytest.raises(RuntimeError, match="not been created"):
        world.add_hook(ecs.PreTick, print)
    e, _ = world.spawn(Position(), Velocity()), world.spawn(Position(x=9))
    for _ in range(2):
        world.add_components(e, Goal())
    for _ in range(2):
        world.remove_components(e, Goal)
    acting = world.add_hook(ecs.PreTick, lambda event: world.update(e, Velocity(dx=event.tick)))
    world.add_hook(ecs.PostTick, lambda event: 1 / 0)
    posts = []
    world.add_hook(ecs.PostTick, posts.append)
    world.run(3)
    world.remove_hook(acting)
    world.step()
    assert xs(world, entity_ids=[e]) == [0, 1, 3, 5]
    assert {kinds: rows(frame, "tick", "position__x") for kinds, frame in posts[2].results.items()} == {
        (Position,): [(2, 9)],
        (Position, Velocity): [(2, 3)],
    }
    assert (posts[2].tick, "ZeroDivisionError" in caplog.text) == (3, True)
    world.despawn(e)
    world.destroy()
    assert [type(event) for event in log] == [ecs.OnSpawn, ecs.OnSpawn, *events[2:4], ecs.OnDespawn, ecs.OnDestroy]


def test_fork_has_its_parents_past_and_outlives_it(rt):
    parent = rt.world("parent", processors=[law(set={"position.x": "position.x + k"}, params={"k": 1})])
    parent.spawn(Position(), Velocity())
    parent.run(2)
    parent.spawn(Position(x=100))
    child = parent.fork("child")
    child.set_params("Move", k=10)
    parent.step()
    parent.destroy()
    child.step()
    assert child.spawn(Goal()) == 3
    writers = [parent.world_id] * 2 + [child.world_id] * 2
    assert rows(child.query(Position), "world_id", "position__x") == list(zip(writers, [0, 1, 11, 100]))
    with pytest.raises(RuntimeError, match="closed"):
        parent.step()
    archived = rt.attach(parent.world_id)
    assert (xs(archived), archived.history(1).to_pylist()[0]["command_type"]) == ([0, 1, 2, 100], "destroy")
    with pytest.raises(RuntimeError, match="archived"):
        archived.step()
    rt.attach(str(uuid.uuid4())).destroy()


def test_roles_quotas_and_audit(rt, monkeypatch):
    monkeypatch.setattr(ecs._gate, "_COMMANDS_PER_TICK", 2)
    world = rt.world("w", processors=[Move()])
    ids = {role: uuid.uuid4() for role in ("viewer", "player", "operator")}
    viewer, player, operator = (world.as_actor(ActorCtx(id=actor, roles={role})) for role, actor in ids.items())
    with pytest.raises(PermissionError, match="needs the role admin"):
        operator.info()
    assert world.spawn(Position(), idempotency_key="once") == world.spawn(Position(), idempotency_key="once")
    player.spawn_batch(Position(), Velocity(), 3)
    player.update(1, Position(x=1))
    for refused in (lambda: viewer.spawn(Goal()), player.step, player.fork, lambda: player.despawn(1)):
        with pytest.raises(PermissionError):
            refused()
    with pytest.raises(PermissionError):
        rt.attach("nowhere").as_actor(ActorCtx()).step()
    operator.run(3)
    player.despawn(1)
    operator.run_rollout(RolloutConfig(episode_config=EpisodeConfig(max_steps=2), num_episodes=2))
    trail = viewer.history().to_pylist()
    assert " ".join(f"{row['command_type']}:{row['status'][0]}" for row in trail) == (
        "spawn:a spawn_batch:a update:a spawn:r step:r fork:r despawn:r run:a despawn:a run_rollout:a"
    )
    assert viewer.history(1, actor_id=ids["player"], status="rejected").to_pylist() == [trail[6]]
    assert viewer.history(idempotency_key="once").to_pylist() == [trail[0]]


def test_servers_tokens_hold_whatever_the_handle_says(guarded):
    url, mint = guarded
    with (
        Runtime.sync(url, token=mint("boss", "--role=admin")) as boss,
        Runtime.sync(url, token=mint("kid", "--role=player")) as kid,
    ):
        world = boss.world("w")
        shared = kid.attach(world.info().world_id)
        shared.spawn(Position())
        for refused in (shared.step, lambda: shared.add_components(1, Goal())):
            with pytest.raises(PermissionError, match="needs the role operator"):
                refused()
        assert {row["actor_id"] for row in world.history().to_pylist()} == {"kid"}


def test_episodes_end_as_configured_and_rollouts_leave_the_base(rt):
    arrive = law("Arrive", [Position, Goal], set={"position.x": "position.x + 1", "goal.done": "position.x >= 3"})
    world = rt.world("w", processors=[arrive])
    world.spawn_many([[Position(), Goal()], [Position(x=-4), Goal()]])
    world.step()
    for options, steps, terminated in [
        ({"terminal_component": Goal, "terminal_field": "done"}, 7, True),
        ({"terminal_component": Goal, "terminal_field": "done", "terminal_all": False}, 3, True),
        ({"terminal_component": Goal}, 0, True),
        ({"terminal_component": Velocity}, 10, False),
        ({"termination": lambda each: each.tick + each.info().tick >= 10}, 4, True),
        ({}, 10, False),
    ]:
        result = world.fork().run_episode(EpisodeConfig(max_steps=10, **options))
        assert (result.start_tick, result.final_tick, result.duration_steps, result.terminated) == (
            1,
            1 + steps,
            steps,
            terminated,
        )
    world.add_processor(law("Arrive", [Position], set={"position.x": "uniform(0, 1)"}))
    config = RolloutConfig(
        episode_config=EpisodeConfig(max_steps=2), num_episodes=3, parallel=True, seed=5, destroy_forks_on_complete=True
    )
    ends = [[xs(rt.attach(each.world_id))[-1] for each in world.run_rollout(config).episodes] for _ in range(2)]
    assert (ends[0], len(set(ends[0])), world.info().tick) == (ends[1], 3, 1)


def test_entity_drives_the_body_that_it_is_bound_to(rt):
    push = in_daft(lambda df: df.with_column("bodylink__fx", lit(6.0)), components=(ecs.BodyLink,))
    world = rt.world("w", processors=[push], config={"gravity": [0, 0, 0], "container": False})
    world.info()
    ball = world.physics.spawn_sphere((0, 1, 0), 0.1, mass=2)
    world.spawn(ecs.BodyLink(id=ball.id))
    world.run(31)
    assert rows(world.query(ecs.BodyLink), "bodylink__vx")[-1] == (ball.vel[0],) == (pytest.approx(1.5),)


def test_async_calls_are_serialised_and_leaving_waits_for_them(client):
    log = []

    class Slow(ecs.AsyncProcessor):
        async def process(self, df, tick):
            log.append(tick)
            await asyncio.sleep(0.01)
            log.append(tick)
            return df

    async def later(event):
        await asyncio.sleep(0.05)
        log.append("hook")

    async def main():
        async with ecs.ArchetypeRuntime(client.base_url) as runtime:
            world = runtime.world("w", processors=[Slow()])
            assert sorted(await asyncio.gather(*(world.spawn(Position()) for _ in range(3)))) == [1, 2, 3]
            await world.add_hook(ecs.PostTick, later, mode="spawn")
            other = runtime.attach(world.world_id)
            steps = [asyncio.create_task(each.step()) for each in (world, other)]
            await asyncio.sleep(0)
        assert all(step.done() for step in steps)
        with pytest.raises(RuntimeError, match="closed"):
            await world.info()

    asyncio.run(main())
    assert ([each for each in log if each != "hook"], log.count("hook")) == ([0, 0, 1, 1], 2)


_RESUME = """
import sys
from worldsim.ecs import Component, Runtime
class Position(Component):
    x: {} = 0
with Runtime.sync() as rt:
    world = rt.resume(sys.argv[1], storage=sys.argv[2])
    world.spawn(Position(x=50))
    world.step()
"""


def test_another_process_resumes_a_world_and_locks_the_first_out(tmp_path):
    def resume(kind):
        command = [sys.executable, "-c", _RESUME.format(kind), world.world_id, tmp_path]
        return subprocess.run(command, capture_output=True, text=True).stderr

    with Runtime.sync() as first:
        world = first.world("w", storage=tmp_path, processors=[law()])
        world.spawn(Position(), Velocity(dx=1))
        world.run(2)
        elsewhere, frame = world.fork(storage=tmp_path / "other"), world.query(Position)
        assert (elsewhere.run().final_tick, resume("float")) == (3, "")
        with pytest.raises(worldsim.WorldSimError, match="locked_out"):
            world.step()
    assert rows(frame, "position__x") == [(0,), (1,)]
    assert "fields cannot change" in resume("int")
    with Runtime.sync() as last:
        cold = last.attach(world.world_id, storage=tmp_path)
        assert (xs(cold), cold.info().name) == ([0, 1, 2, 50], "w")
        with pytest.raises(RuntimeError, match="only for reading"):
            cold.step()
        last.resume(world.world_id, storage=tmp_path).destroy()
        with pytest.raises(RuntimeError, match="destroyed"):
            last.resume(world.world_id, storage=tmp_path)


def test_traffic_example_finds_that_the_limit_prevents_jams(root, tmp_path):
    printed = subprocess.check_output([sys.executable, root / "examples/traffic.py"], cwd=tmp_path, text=True)
    free, limited = (float(line.split("and ")[1].split("%")[0]) for line in printed.splitlines()[:2])
    assert free > 5 > 1 > limited
    assert (tmp_path / "traffic.png").stat().st_size > 50_000


def test_cancelled_call_ends_before_the_next_begins(client):
    async def main():
        async with Runtime(client.base_url) as runtime:
            world = runtime.world("w", processors=[law()])
            creating = asyncio.ensure_future(world.info())
            await asyncio.sleep(0.001)
            creating.cancel()
            await asyncio.gather(creating, return_exceptions=True)
            await world.spawn_batch(Position(), Velocity(dx=1), 20_000)
            assert len(await world.list_processors()) == 1
            with pytest.raises(asyncio.TimeoutError):
                await asyncio.wait_for(world.run(steps=100_000), 0.05)
            tick = (await world.info()).tick
            await asyncio.sleep(0.1)
            assert (await world.info()).tick == tick < 100_000
            assert (await world.history(status="failed")).to_pydict()["command_type"] == ["run"]

    asyncio.run(main())


def test_repeat_of_a_key_in_any_script_fires_no_hook(rt):
    seen = []
    world = rt.world("w", hooks=[(ecs.OnSpawn, seen.append)])
    assert world.spawn(Position(), idempotency_key="鍵 1%") == world.spawn(Position(), idempotency_key="鍵 1%")
    assert len(seen) == 1
    assert world.history(idempotency_key="鍵 1%").count_rows() == 1
    with pytest.raises(ValueError, match="status is 'done'"):
        world.history(status="done")
    with pytest.raises(TypeError, match="EpisodeConfig"):
        world.run_episode({"max_steps": 3})


def test_many_are_spawned_once_under_a_key_of_any_text(rt):
    world = rt.world("w")
    first, again = (world.spawn_many([[Position()], [Velocity()]], idempotency_key="鍵\n1%") for _ in range(2))
    assert first == again == [1, 2]


def test_post_tick_has_results_without_history(rt):
    seen = []
    world = rt.world("w", processors=[law()], config={"history": None}, hooks=[(ecs.PostTick, seen.append)])
    world.spawn(Position(), Velocity(dx=2))
    world.spawn(Position(x=7))
    world.run(steps=2)
    assert {len(kinds): rows(frame, "position__x") for kinds, frame in seen[-1].results.items()} == {
        2: [(2,)],
        1: [(7,)],
    }


def test_components_are_defined_again_after_a_restore(rt):
    world = rt.world("w")
    world.step()
    world.spawn(Position(x=1))
    world.step()
    world.physics.restore(at_tick=0)
    world.spawn(Position(x=2))
    assert rows(world.latest(Position), "position__x") == [(2,)]
