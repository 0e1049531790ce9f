// Times fuzzylite on rows of doubles, or prints its answers to them.
//   peer MODEL.fll ROWS.bin RESOLUTION time|cpu|answer COUNT
#include <fl/Headers.h>

#include <chrono>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <vector>

int main(int, char** argv) {
    fl::Engine* engine = fl::FllImporter().fromFile(argv[1]);
    for (fl::OutputVariable* output : engine->outputVariables()) {
        if (auto* integral = dynamic_cast<fl::IntegralDefuzzifier*>(output->getDefuzzifier())) {
            integral->setResolution(std::stoi(argv[3]));
        }
    }
    const bool answering = std::string(argv[4]) == "answer";
    const size_t count = std::stoul(argv[5]), width = engine->numberOfInputVariables();
    std::vector<double> cells(count * width);
    std::ifstream(argv[2], std::ios::binary).read(reinterpret_cast<char*>(cells.data()), cells.size() * sizeof(double));

    const std::clock_t cpuAtStart = std::clock();
    const auto start = std::chrono::steady_clock::now();
    std::chrono::duration<double, std::nano> elapsed{};
    size_t done = 0;
    do {
        for (size_t i = 0; i < width; i++) {
            engine->getInputVariable(i)->setValue(cells[done % count * width + i]);
        }
        engine->process();
        if (answering) {
            for (fl::OutputVariable* output : engine->outputVariables()) {
                std::printf("%.17g\n", output->getValue());
            }
            engine->restart();
        }
        if (++done % 64 == 0) {
            elapsed = std::chrono::steady_clock::now() - start;
        }
    } while (answering ? done < count : elapsed.count() < 2e7);
    if (std::string(argv[4]) == "cpu") {
        std::printf("%g\n", 1e9 * (std::clock() - cpuAtStart) / CLOCKS_PER_SEC / done);
    } else if (!answering) {
        std::printf("%g\n", elapsed.count() / done);
    }
}
