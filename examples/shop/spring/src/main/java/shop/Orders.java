package shop;

import java.util.Optional;
import org.springframework.data.repository.CrudRepository;

interface Orders extends CrudRepository<Order, Long> {
  Optional<Order> findByNumber(String number);
}
