// RDKit's side of the benchmark. It prints the CPU seconds of its search and of its whole
// process, and then its answers.
//
//   peer match QUERIES MOLECULES    "query molecule embeddings" wherever there are any
//   peer common PAIRS               the bonds of each pair's maximum common substructure
#include <DataStructs/BitOps.h>
#include <DataStructs/ExplicitBitVect.h>
#include <GraphMol/FMCS/FMCS.h>
#include <GraphMol/Fingerprints/Fingerprints.h>
#include <GraphMol/RDKitBase.h>
#include <GraphMol/RDKitQueries.h>
#include <GraphMol/Substruct/SubstructMatch.h>

#include <ctime>
#include <fstream>
#include <iostream>
#include <sstream>

using namespace RDKit;

// A molecule is its counts of atoms and bonds, the atoms' symbols, and "type from to" for each bond.
static std::vector<ROMOL_SPTR> readMolecules(const char* path, bool queries) {
  const std::map<std::string, Bond::BondType> types = {
      {"single", Bond::SINGLE}, {"double", Bond::DOUBLE}, {"triple", Bond::TRIPLE}, {"aromatic", Bond::AROMATIC}};
  std::vector<ROMOL_SPTR> list;
  std::ifstream in(path);
  for (int atoms, bonds; in >> atoms >> bonds;) {
    auto* molecule = new RWMol;
    for (std::string symbol; atoms-- > 0 && in >> symbol;) {
      symbol[0] = std::toupper(symbol[0]);
      int number = PeriodicTable::getTable()->getAtomicNumber(symbol);
      molecule->addAtom(queries ? new QueryAtom(number) : new Atom(number), false, true);
    }
    std::string type;
    for (int from, to; bonds-- > 0 && in >> type >> from >> to;) {
      Bond* bond = queries ? new QueryBond(types.at(type)) : new Bond(types.at(type));
      bond->setBeginAtomIdx(from);
      bond->setEndAtomIdx(to);
      molecule->addBond(bond, true);
    }
    molecule->updatePropertyCache(false);
    MolOps::fastFindRings(*molecule);
    list.emplace_back(molecule);
  }
  return list;
}

static std::vector<ExplicitBitVect*> fingerprints(const std::vector<ROMOL_SPTR>& molecules) {
  std::vector<ExplicitBitVect*> list;
  for (auto& molecule : molecules) list.push_back(PatternFingerprintMol(*molecule));
  return list;
}

static void finish(std::clock_t start, const std::ostringstream& answers) {
  double now = std::clock();
  std::cout << (now - start) / CLOCKS_PER_SEC << " " << now / CLOCKS_PER_SEC << "\n" << answers.str();
}

static void match(const std::vector<ROMOL_SPTR>& queries, const std::vector<ROMOL_SPTR>& molecules) {
  auto needs = fingerprints(queries), has = fingerprints(molecules);
  SubstructMatchParameters all;
  all.uniquify = false;
  all.maxMatches = 1000000000;
  std::ostringstream answers;
  auto start = std::clock();
  for (size_t m = 0; m < molecules.size(); m++) {
    for (size_t q = 0; q < queries.size(); q++) {
      if (!AllProbeBitsMatch(*needs[q], *has[m])) continue;
      if (size_t n = SubstructMatch(*molecules[m], *queries[q], all).size()) answers << q << " " << m << " " << n << "\n";
    }
  }
  finish(start, answers);
}

static void common(const std::vector<ROMOL_SPTR>& molecules) {
  MCSParameters exact;
  exact.BondTyper = MCSBondCompareOrderExact;
  std::ostringstream answers;
  auto start = std::clock();
  for (size_t i = 0; i + 1 < molecules.size(); i += 2) answers << findMCS({molecules[i], molecules[i + 1]}, &exact).NumBonds << "\n";
  finish(start, answers);
}

int main(int argc, char** argv) {
  if (argc == 4) match(readMolecules(argv[2], true), readMolecules(argv[3], false));
  if (argc == 3) common(readMolecules(argv[2], false));
}
