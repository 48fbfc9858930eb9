FROM python:3.15-slim

WORKDIR /src
COPY pyproject.toml constraints.txt README.md ./
COPY bot bot
COPY cogs cogs
COPY db db
RUN pip install --no-cache-dir --only-binary :all: -c constraints.txt . \
    && useradd --system --uid 10001 tenfold \
    && install -d -o tenfold -m 700 /data

USER 10001
WORKDIR /data
VOLUME /data
ENV DATABASE_PATH=/data/tenfold.db PYTHONUNBUFFERED=1
ENTRYPOINT ["tenfold"]
