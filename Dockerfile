# docker build -t egan .
# docker run --rm --init --network host -v egan:/workspace egan
#
# The app answers on loopback only, so the container shares the host's network.
FROM python:3.11-slim

RUN apt-get update \
    && apt-get install -y --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /app
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps . \
    && useradd --create-home egan \
    && install -d -o egan /workspace

USER egan
ENV EGAN_HOME=/workspace NUMBA_CACHE_DIR=/workspace/kernels
VOLUME /workspace
CMD ["egan", "app", "--no-browser"]
