FROM python:3.11-slim-bookworm

RUN apt-get update \
 && apt-get install -y --no-install-recommends ffmpeg libegl1 libgl1 \
 && rm -rf /var/lib/apt/lists/*

COPY . /tmp/fragreel
# moderngl has no wheel for Arm, so pip compiles it there.
RUN if [ "$(uname -m)" != x86_64 ]; then \
      apt-get update && apt-get install -y --no-install-recommends g++ libx11-dev libgl-dev libegl-dev; \
    fi \
 && pip install --no-cache-dir "/tmp/fragreel[workers]" && rm -rf /tmp/fragreel /var/lib/apt/lists/*

# A new named volume takes its owner from this folder.
RUN useradd --uid 10001 --create-home fragreel && install -d -o fragreel -g fragreel /data
USER 10001
WORKDIR /data

# numba cannot keep its compiled code beside a package that root owns.
ENV FRAGREEL_CONFIG=/etc/fragreel/fragreel.toml NUMBA_CACHE_DIR=/home/fragreel/.cache/numba
EXPOSE 8080
CMD ["fragreel", "serve"]
