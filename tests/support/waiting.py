import asyncio
import inspect


async def eventually(condition, seconds=15, every=0.005):
    """Return the condition's value once it is truthy. It may be a coroutine function."""
    try:
        async with asyncio.timeout(seconds):
            while True:
                value = condition()
                if value := await value if inspect.isawaitable(value) else value:
                    return value
                await asyncio.sleep(every)
    except TimeoutError:
        raise AssertionError(
            f"Not true after {seconds} s: {inspect.getsource(condition)}"
        ) from None
