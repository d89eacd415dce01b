# From the repository's root:  docker build -f deploy/Dockerfile -t hinny .
# Then:                        docker run -v ./my-app:/app:ro -v my-state:/state hinny
FROM node:24-slim AS build
WORKDIR /source
COPY . .
RUN npm ci && npm pack --ignore-scripts

FROM node:24-slim
COPY --from=build /source/hinny-*.tgz /tmp/
RUN npm install --global --ignore-scripts /tmp/hinny-*.tgz \
  && rm -rf /tmp/hinny-*.tgz /root/.npm \
  && install -d -o node -m 700 /state
USER node
VOLUME /state
# Stop it with a time-out above Hinny's own 25 seconds: docker stop -t 30.
ENTRYPOINT ["hinny"]
CMD ["run", "/app", "--state", "/state", "--log-format", "json"]
