"""Sends one operation, and turns each way that Shopify fails into one of Baton's errors."""

import asyncio
from typing import Any, TypeVar

import httpx
from cachetools import TTLCache
from pydantic import AliasPath, BaseModel, Field, TypeAdapter, ValidationError

from baton.errors import MalformedRecord, OutcomeUnknown, Refused, Unavailable
from baton.wording import clip
from tools.calls.http import connection_errors, first_problem, retry_after
from tools.orders.shopify.records import MutationResult, ShopifyRecord
from tools.orders.shopify.refusals import is_rejection, may_be_running
from tools.orders.shopify.tokens import AccessTokens
from tools.orders.shopify_settings import ShopifySettings

T = TypeVar("T")
# A shorter throttle is waited out here. A retry would re-read earlier pages, at a cost in points.
SHORT_WAIT_SECONDS = 1.0
GRANT_ACCESS = (
    "give the app the read_orders and write_orders scopes and access to customers' names, "
    "addresses, e-mail addresses and phone numbers, then approve the change in the store. "
    "Access to those details can also depend on the store's plan: Basic and Starter may lack it"
)
_FIXES = {
    401: "check SHOPIFY_ACCESS_TOKEN, or SHOPIFY_CLIENT_ID and SHOPIFY_CLIENT_SECRET",
    402: "the store is frozen until its bill is paid",
    403: GRANT_ACCESS,
    404: "check SHOPIFY_SHOP and SHOPIFY_API_VERSION",
    423: "the store is locked; ask Shopify's support",
}
_TURNED_AWAY = (401, 402, 403, 404, 429)
_BEFORE_RUNNING = ("THROTTLED", "MAX_COST_EXCEEDED", "ACCESS_DENIED", "SHOP_INACTIVE")
REMEMBERED_SECONDS = 86400  # as long as Shopify keeps an idempotency key


class _FieldWithheld(OutcomeUnknown):
    def __init__(self, cause: str, path: list[str | int]) -> None:
        super().__init__(cause)
        self.path = path


class _Error(BaseModel):
    message: str = ""
    path: list[str | int] | None = None
    code: str | None = Field(None, validation_alias=AliasPath("extensions", "code"))


class _Bucket(ShopifyRecord):
    currently_available: float
    restore_rate: float = Field(gt=0)


class _Cost(ShopifyRecord):
    requested_query_cost: float
    throttle_status: _Bucket | None = None


class _Reply(BaseModel):
    data: dict[str, Any] | None = None
    errors: list[_Error] = []
    cost: _Cost | None = Field(None, validation_alias=AliasPath("extensions", "cost"))

    @property
    def never_ran(self) -> bool:
        """An error deeper than the top field arose while the answer was being written."""
        early = (e.code in _BEFORE_RUNNING and len(e.path or ()) <= 1 for e in self.errors)
        return bool(self.errors) and all(early) and not any((self.data or {}).values())

    @property
    def wait(self) -> float | None:
        """Seconds until the bucket holds enough, if the call was throttled."""
        if not any(error.code == "THROTTLED" for error in self.errors):
            return None
        if not (self.cost and (bucket := self.cost.throttle_status)):
            return SHORT_WAIT_SECONDS
        short = self.cost.requested_query_cost - bucket.currently_available
        return max(short, 1) / bucket.restore_rate


class ShopifyClient:
    def __init__(self, http: httpx.AsyncClient, settings: ShopifySettings) -> None:
        self._http = http
        self._tokens = AccessTokens(http, settings)
        self.version = self.version_served = settings.shopify_api_version
        # What Shopify said, by the request that it said it to.
        self._unrecognised_errors: TTLCache[str, str] = TTLCache(1000, REMEMBERED_SECONDS)

    async def read(self, shape: type[T], query: str, *path: str, **variables: object) -> T:
        """What the reply holds at `path`."""
        try:
            found: Any = await self._run(query, variables)
        except OutcomeUnknown as doubt:
            raise Unavailable(str(doubt), retry_after=doubt.retry_after) from doubt
        for name in path:
            found = (found or {}).get(name)
        try:
            return TypeAdapter(shape).validate_python(found)
        except ValidationError as error:
            raise MalformedRecord(_malformed(error)) from None

    async def read_if_shown(
        self, shape: type[T], query: str, *path: str, **variables: object
    ) -> T | None:
        """As `read`, but None if Shopify answers and withholds that very field."""
        try:
            return await self.read(shape, query, *path, **variables)
        except Unavailable as fault:
            if isinstance(fault.__cause__, _FieldWithheld) and fault.__cause__.path == [*path]:
                return None
            raise

    async def write(self, mutation: str, **variables: object) -> MutationResult:
        data = await self._run(mutation, variables)
        try:
            result = MutationResult.model_validate(data.get("result"))
        except ValidationError as error:
            raise OutcomeUnknown(_malformed(error)) from None
        if not result.user_errors:
            return result
        said = clip("; ".join(error.message for error in result.user_errors), 200)
        if result.refund or result.job:
            raise OutcomeUnknown(f"Shopify acted, yet said: {said}", accepted=True)
        if any(map(may_be_running, result.user_errors)):
            raise OutcomeUnknown(f"Shopify said: {said}")
        # An unrecognised error leaves the outcome unknown. A retry comes only after a look-up has
        # found nothing, so the same error a second time is known to be a refusal.
        request = repr((mutation, variables))
        if (
            all(map(is_rejection, result.user_errors))
            or self._unrecognised_errors.get(request) == said
        ):
            raise Refused(f"Shopify said: {said}")
        self._unrecognised_errors[request] = said
        raise OutcomeUnknown(f"Shopify said: {said}")

    async def _run(self, query: str, variables: dict[str, object]) -> dict[str, Any]:
        """Raise Unavailable only where Shopify cannot have run the operation."""
        body = {"query": query, "variables": variables}
        reply = await self._ask(body)
        if reply.never_ran and reply.wait and reply.wait < SHORT_WAIT_SECONDS:
            await asyncio.sleep(reply.wait)
            reply = await self._ask(body)
        if reply.data and not reply.errors:
            return reply.data
        first = reply.errors[0] if reply.errors else _Error(message="nothing")
        cause = f"Shopify said: {clip(first.message, 200)}"
        if first.code == "ACCESS_DENIED":
            cause += f"; {GRANT_ACCESS}"
        if first.path and not reply.never_ran:
            raise _FieldWithheld(cause, first.path)
        raise (Unavailable if reply.never_ran else OutcomeUnknown)(cause, retry_after=reply.wait)

    async def _ask(self, body: object) -> _Reply:
        token = await self._tokens.current()
        response = await self._post(body, token)
        if response.status_code == 401 and not self._tokens.is_permanent:
            response = await self._post(body, await self._tokens.current(rejected=token))
        status = response.status_code
        cause = f"Shopify answered {status}"
        if not response.is_success:
            raise (Unavailable if status in _TURNED_AWAY else OutcomeUnknown)(
                f"{cause}; {_FIXES[status]}" if status in _FIXES else cause,
                retry_after=retry_after(status, response.headers),
            )
        self.version_served = response.headers.get("X-Shopify-API-Version", self.version)
        try:
            return _Reply.model_validate_json(response.content)
        except ValidationError as error:
            raise OutcomeUnknown(_malformed(error)) from None

    async def _post(self, body: object, token: str) -> httpx.Response:
        path, headers = f"admin/api/{self.version}/graphql.json", {"X-Shopify-Access-Token": token}
        with connection_errors("Shopify", may_write=True):
            return await self._http.post(path, json=body, headers=headers)


def _malformed(error: ValidationError) -> str:
    return f"Shopify's reply cannot be read ({first_problem(error)})"
