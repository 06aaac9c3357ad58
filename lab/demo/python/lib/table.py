def read(path):
    with open(path) as lines:
        return dict(line.strip().split("=") for line in lines)
