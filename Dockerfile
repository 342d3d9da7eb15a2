FROM python:3.11-slim-bookworm AS build
RUN pip install --no-cache-dir uv==0.13.15
ENV UV_PROJECT_ENVIRONMENT=/opt/baton UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1
WORKDIR /source
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --no-dev --all-extras --no-install-project
COPY . .
RUN uv sync --frozen --no-dev --all-extras --no-editable \
    && /opt/baton/bin/baton fetch-model /opt/model

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --create-home baton \
    && install -d -o baton -g baton /home/baton/.cache
COPY --from=build /opt/model /opt/model
COPY --from=build /opt/baton /opt/baton
ENV PATH=/opt/baton/bin:$PATH BATON_MODEL_DIR=/opt/model PYTHONUNBUFFERED=1
# Mount or copy baton.toml, its plugin files and the help articles here.
WORKDIR /config
USER 10001
EXPOSE 3000
ENTRYPOINT ["baton"]
CMD ["run"]
