# See docs/deployment.md. TORCH is the index that torch comes from: PyPI's build is for CUDA.
FROM python:3.11-slim
ARG TORCH=https://pypi.org/simple

RUN apt-get update \
    && apt-get install -y --no-install-recommends libgomp1 tini \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /app
COPY requirements.txt .
RUN pip install --no-cache-dir --index-url "$TORCH" --constraint requirements.txt torch \
    && pip install --no-cache-dir -r requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps . \
    && useradd --create-home --uid 1000 egan \
    && install -d -o egan /workspace

USER 1000
ENV EGAN_HOME=/workspace NUMBA_CACHE_DIR=/workspace/kernels
VOLUME /workspace
EXPOSE 8501
HEALTHCHECK --start-period=30s CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8501, timeout=5); c.request('GET', '/_stcore/health'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["tini", "--"]
CMD ["egan", "app", "--host", "0.0.0.0", "--no-browser"]
