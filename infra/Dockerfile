# One image for Prefect and Dask, so that their libraries cannot differ.
# From the repository's root: docker build --file infra/Dockerfile --tag backnumber:0.1.0 .
FROM python:3.14.8-slim-bookworm

ENV UV_SYSTEM_PYTHON=1 UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1 PYTHONUNBUFFERED=1
WORKDIR /app
RUN pip install --no-cache-dir uv==0.14.1

# As constraints, the lock gives the versions without bringing its development tools.
COPY pyproject.toml requirements.lock ./
RUN uv pip install --requirements pyproject.toml --extra flows --constraints requirements.lock

COPY . .
RUN uv pip install --no-deps . && chmod -R a+rX /app

RUN useradd --uid 10001 --user-group --create-home backnumber
USER 10001:10001
CMD ["backnumber", "--help"]
